// Binds one variable at a time. Every binding goes on through the known assertions, and the best
// few through predicted ones too: a beam search, as in CQD (Arakelyan et al. 2021).

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include "core/log.hpp"
#include "core/sorted.hpp"
#include "query/conditions/conditions.hpp"

namespace blendspace::query {
namespace {

/// For each variable: the bindings from which it predicts, those that it keeps, and the assertions
/// that it looks at.
constexpr std::size_t beam_width = 100;
constexpr std::size_t most_bindings = 200'000;
constexpr Index most_looked_at = 5'000'000;
/// The solutions for which negated conditions are predicted, unless more answers are wanted.
constexpr Index most_checked = 2'000;
constexpr std::size_t most_checked_per_answer = 5;

/// Concepts for some of the variables.
struct Binding {
  /// Best first.
  bool operator<(const Binding& other) const {
    return std::tie(other.is_known, other.confidence, other.strength, values) <
           std::tie(is_known, confidence, strength, other.values);
  }
  Concept value_of(const Operand& operand) const {
    return operand.variable < 0 ? operand.constant : values.at(operand.variable);
  }
  Triple triple_of(const Condition& condition) const {
    return {value_of(condition.start), condition.relation, value_of(condition.end)};
  }
  void set_step(std::size_t condition, double chance) {
    steps.at(condition) = static_cast<float>(chance);
    confidence *= chance;
  }

  std::array<Concept, most_variables> values{};
  std::array<float, most_conditions> steps{};
  double confidence = 1;
  /// The product of its known assertions' strengths, which orders equal confidences.
  float strength = 1;
  bool is_known = true;
};

/// A plain condition that leads to a variable from what is bound already.
struct Lead {
  std::size_t condition;
  Operand from;
  Slot slot;
};

class BeamSearch {
 public:
  BeamSearch(Session& session, const Conjunction& asked, Index top)
      : session_(session),
        asked_(asked),
        top_(top),
        graph_(session.known_graph()),
        predicts_(session.predictor.is_learned()),
        is_bound_(asked.variables.size(), false) {}

  std::vector<Binding> run() {
    std::vector<Binding> bindings(1);
    bindings.front().steps.fill(1);
    for (std::size_t round = 0; round < is_bound_.size(); ++round)
      bindings = bind(next_variable(), bindings);
    keep_best_of_each_answer(bindings, most_checked_per_answer);
    if (std::ranges::any_of(asked_.conditions, &Condition::is_negated)) weigh_negations(bindings);
    keep_best_of_each_answer(bindings, 1);
    bindings.resize(std::min(std::ssize(bindings), top_));
    return bindings;
  }

 private:
  bool is_ready(const Operand& operand) const {
    return operand.variable < 0 || is_bound_[operand.variable];
  }

  std::vector<Lead> leads_to(int variable) const {
    std::vector<Lead> leads;
    for (std::size_t c = 0; c < asked_.conditions.size(); ++c) {
      const auto& [start, relation, end, is_negated] = asked_.conditions[c];
      if (is_negated) continue;
      if (end.variable == variable && is_ready(start))
        leads.push_back({c, start, forwards(relation)});
      if (start.variable == variable && is_ready(end))
        leads.push_back({c, end, backwards(relation)});
    }
    return leads;
  }

  /// The one to which the most conditions lead, and then that with the fewest known values.
  int next_variable() const {
    std::tuple<Index, std::size_t, int> best{1, 0, 0};
    for (int v = 0; v < std::ssize(is_bound_); ++v) {
      if (is_bound_[v]) continue;
      const std::vector<Lead> leads = leads_to(v);
      std::size_t fewest = most_concepts;
      for (const Lead& lead : leads)
        fewest = std::min(fewest, lead.from.variable >= 0
                                      ? 0
                                      : graph_.run(lead.from.constant, lead.slot).ends.size());
      best = std::min(best, {-std::ssize(leads), fewest, v});
    }
    return std::get<2>(best);
  }

  /// For a variable to which nothing leads: the concepts that have its first plain condition's
  /// slot.
  std::vector<Concept> holders_for(int variable) const {
    const auto& first = *std::ranges::find_if(asked_.conditions, [&](const Condition& each) {
      return !each.is_negated && (each.start.variable == variable || each.end.variable == variable);
    });
    const Slot slot =
        first.start.variable == variable ? forwards(first.relation) : backwards(first.relation);
    std::vector<Concept> holders;
    for (const model::Feature& feature : session_.features.of(slot))
      holders.push_back(static_cast<Concept>(feature.named));
    for (Concept added = graph_.stored_concepts(); added < graph_.concepts(); ++added) {
      if (!graph_.run(added, slot).ends.empty()) holders.push_back(added);
    }
    return holders;
  }

  /// Whether the conditions that no lead covers allow it: the negated ones, and loops.
  bool is_consistent(const Binding& binding, int variable) const {
    if (variable == 0 && !session_.may_answer(binding.values[0])) return false;
    return std::ranges::all_of(asked_.conditions, [&](const Condition& each) {
      const bool is_loop = each.start.variable == each.end.variable;
      if (!is_ready(each.start) || !is_ready(each.end) || !(each.is_negated || is_loop))
        return true;
      return graph_.has(binding.triple_of(each)) != each.is_negated;
    });
  }

  std::vector<Binding> bind(int variable, const std::vector<Binding>& earlier) {
    const std::vector<Lead> leads = leads_to(variable);
    const std::vector<Concept> holders =
        leads.empty() ? holders_for(variable) : std::vector<Concept>();
    is_bound_[variable] = true;
    std::vector<Binding> extended;
    Index looked_at = 0;
    bool is_cut = false;
    for (std::size_t b = 0; b < earlier.size() && looked_at < most_looked_at; ++b) {
      check_in();
      const Binding& from = earlier[b];
      std::vector<graph::Run> runs;
      std::span<const Concept> fewest = holders;
      for (const Lead& lead : leads) {
        runs.push_back(graph_.run(from.value_of(lead.from), lead.slot));
        if (runs.size() == 1 || runs.back().ends.size() < fewest.size()) fewest = runs.back().ends;
      }
      for (const Concept value : fewest) {
        if (++looked_at > most_looked_at) break;
        if (!std::ranges::all_of(runs, [&](const graph::Run& run) { return run.has(value); }))
          continue;
        Binding next = from;
        next.values.at(variable) = value;
        for (const graph::Run& run : runs) next.strength *= graph_.strength_to(run, value);
        if (is_consistent(next, variable)) extended.push_back(next);
        if (extended.size() > 2 * most_bindings) is_cut |= cut(extended);
      }
      if (predicts_ && b < beam_width && !leads.empty())
        add_predicted(from, variable, leads, runs, extended);
    }
    if (cut(extended) || is_cut || looked_at >= most_looked_at)
      session_.warnings.push_back(fmt::format(
          "?{} has more bindings than a query follows, so some answers may be missing; add a "
          "condition that narrows it",
          asked_.variables[variable]));
    if (predicts_ && !leads.empty() && earlier.size() > beam_width && earlier[beam_width].is_known)
      session_.warnings.push_back(fmt::format(
          "?{} was predicted from the {} strongest known bindings alone; the others go on by known "
          "assertions",
          asked_.variables[variable], beam_width));
    return extended;
  }

  /// Sorts them, and returns whether known ones had to go.
  static bool cut(std::vector<Binding>& bindings) {
    std::sort(bindings.begin(), bindings.end());
    const bool loses_known = bindings.size() > most_bindings && bindings[most_bindings].is_known;
    bindings.resize(std::min(bindings.size(), most_bindings));
    return loses_known;
  }

  predict::Question question_for(const Binding& from, int variable, const Lead& lead,
                                 const graph::Run& known) const {
    const Concept named = from.value_of(lead.from);
    const int source = session_.source_of(named);
    predict::Question question = variable == 0
                                     ? session_.question(named, lead.slot, source, top_)
                                     : session_.predictor.question(named, lead.slot, source, 0);
    question.allows = [known, wider = question.allows](Concept answer) {
      return !known.has(answer) && wider(answer);
    };
    return question;
  }

  /// What one condition predicts, and above all what it predicts among the known answers of
  /// another, is then put to every condition. Separate lists would lack most of these.
  std::vector<std::vector<Scored>> scores_for(const std::vector<predict::Question>& open,
                                              std::span<const graph::Run> runs) const {
    const predict::Predictor& predictor = *session_.predictor;
    if (open.size() == 1) return predictor.answer(open, Basis::all);
    std::vector<predict::Question> questions = open;
    for (std::size_t l = 0; l < open.size(); ++l) {
      for (std::size_t other = 0; other < runs.size(); ++other) {
        if (other != l && !runs[other].ends.empty())
          questions.push_back(open[l].held_to(runs[other].ends));
      }
    }
    std::vector<Concept> candidates;
    const auto lists = predictor.answer(questions, Basis::all);
    for (std::size_t q = 0; q < lists.size(); ++q) {
      for (const Scored& each :
           std::span(lists[q]).first(std::min(std::ssize(lists[q]), questions[q].wanted)))
        candidates.push_back(static_cast<Concept>(each.item));
    }
    std::ranges::sort(candidates);
    erase_repeats(candidates);
    if (candidates.empty()) return std::vector<std::vector<Scored>>(open.size());
    questions.clear();
    for (const predict::Question& each : open)
      questions.emplace_back(each.held_to(candidates)).wanted =
          std::max(predict::usual_shortlist, std::ssize(candidates));
    return predictor.answer(questions, Basis::all);
  }

  void add_predicted(const Binding& from, int variable, std::span<const Lead> leads,
                     std::span<const graph::Run> runs, std::vector<Binding>& extended) const {
    std::vector<predict::Question> open;
    for (std::size_t l = 0; l < leads.size(); ++l) {
      open.push_back(question_for(from, variable, leads[l], runs[l]));
      if (!session_.predictor->known.knows(open.back().named, Basis::all)) return;
    }
    // For each value, the conditions that predict it.
    std::map<Concept, std::map<std::size_t, float>> scores;
    const auto lists = scores_for(open, runs);
    for (std::size_t l = 0; l < leads.size(); ++l) {
      for (const auto& [item, score] : lists[l])
        scores[static_cast<Concept>(item)][l] = static_cast<float>(score);
    }
    for (const auto& [value, by_lead] : scores) {
      Binding next = from;
      next.values.at(variable) = value;
      next.is_known = false;
      for (std::size_t l = 0; l < leads.size(); ++l) {
        if (runs[l].has(value)) continue;
        const Triple triple = triple_of(open[l].named, open[l].slot, value);
        next.set_step(leads[l].condition,
                      by_lead.contains(l)
                          ? session_.predictor->confidence(triple, by_lead.at(l), Basis::all)
                          : 0);
      }
      if (next.confidence > 0 && is_consistent(next, variable)) extended.push_back(next);
    }
  }

  void weigh_negations(std::vector<Binding>& bindings) {
    if (!predicts_) return;
    const predict::Predictor& predictor = *session_.predictor;
    const auto checked = static_cast<std::size_t>(std::max(
        most_checked, std::min(top_, Index{most_bindings}) * Index{most_checked_per_answer}));
    if (bindings.size() > checked && bindings[checked].is_known)
      session_.warnings.push_back(fmt::format(
          "`not` was weighed for the {} strongest known answers alone; add a condition that "
          "narrows them",
          with_commas(static_cast<Index>(checked))));
    bindings.resize(std::min(bindings.size(), checked));
    for (Binding& binding : bindings) {
      check_in();
      for (std::size_t c = 0; c < asked_.conditions.size(); ++c) {
        const Triple triple = binding.triple_of(asked_.conditions[c]);
        if (!asked_.conditions[c].is_negated || !predictor.known.knows(triple.start, Basis::all) ||
            !predictor.known.knows(triple.end, Basis::all))
          continue;
        binding.set_step(
            c, 1 - predictor.confidence(triple, predictor.score(triple, Basis::all), Basis::all));
      }
    }
    std::sort(bindings.begin(), bindings.end());
  }

  static void keep_best_of_each_answer(std::vector<Binding>& sorted, std::size_t most) {
    std::map<Concept, std::size_t> counts;
    std::vector<Binding> kept;
    std::ranges::copy_if(sorted, std::back_inserter(kept),
                         [&](const Binding& each) { return ++counts[each.values[0]] <= most; });
    sorted = std::move(kept);
  }

  Session& session_;
  const Conjunction& asked_;
  Index top_;
  const graph::Graph& graph_;
  bool predicts_;
  std::vector<bool> is_bound_;
};

Solution worded(const Session& session, const Conjunction& asked, const Binding& binding) {
  Solution solution{.confidence = binding.confidence, .known = binding.is_known};
  for (std::size_t v = 0; v < asked.variables.size(); ++v)
    solution.bindings.emplace_back(asked.variables[v], session.label(binding.values.at(v)));
  for (std::size_t c = 0; c < asked.conditions.size(); ++c) {
    const bool is_negated = asked.conditions[c].is_negated;
    const Triple triple = binding.triple_of(asked.conditions[c]);
    solution.steps.push_back({session.label(triple.start), session.model.relations[triple.relation],
                              session.label(triple.end), is_negated,
                              session.known_graph().finding(triple) ==
                                  (is_negated ? model::Finding::denied : model::Finding::asserted),
                              binding.steps.at(c)});
  }
  return solution;
}

}  // namespace

std::vector<Solution> solve(Session& session, const Conjunction& asked, Index top) {
  session.model.require_cells("`query`");
  if (!session.predictor.is_learned())
    session.warnings.emplace_back(
        "this model has not learned, so only the known answers are listed; run `blendspace learn` "
        "on it for predicted ones");
  std::vector<Solution> solutions;
  for (const Binding& binding : BeamSearch(session, asked, top).run())
    solutions.push_back(worded(session, asked, binding));
  return solutions;
}

}  // namespace blendspace::query
