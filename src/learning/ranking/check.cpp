#include "learning/ranking/check.hpp"

#include <algorithm>

#include "core/log.hpp"
#include "learning/ranking/questions.hpp"

namespace blendspace::learning {

namespace {

using predict::bases;
using predict::Basis;

/// The survey of missing triples asks about this many questions. In a small base they cost little,
/// and all held-out triples are checked to match.
constexpr double surveyed_questions = 2500;
constexpr double surveyed_questions_if_small = 4000;
/// They are drawn from about so many concepts that are taken evenly, and as many by degree.
constexpr double surveyed_concepts = 10'000;
/// A question that has many answers lacks many, so it is drawn by their number, held to this range.
constexpr double least_survey_size = 0.5;
constexpr double most_survey_size = 30;
/// The first candidates of a surveyed question are all scored, and later ones with a chance of this
/// over their position.
constexpr double surveyed_candidates = 12;
/// Answers further down the factors' own list could not move a figure's third digit.
constexpr Index ranked_by_factors = 250;

/// Collective. A sample of the questions that `complete` would ask, each with the number that it
/// stands for. Every rank gets all.
std::vector<Task> survey_of(const Base& base, const predict::Knowledge& known,
                            const HeldOut& held_out) {
  struct Open {
    Task task;
    double size;
  };
  const graph::Graph& graph = known.graph;
  std::vector<Open> open;
  double sizes = 0;
  base.comm.agree([&] {
    for (Index owned = base.owners.begin(); owned < base.owners.end(); ++owned) {
      const auto named = static_cast<Concept>(owned);
      const double chance = std::min(
          1.0, surveyed_concepts * (1.0 / graph.concepts() +
                                    graph.degree(named) / static_cast<double>(graph.edges())));
      if (Random(mix(~base.seed(), named)).uniform() >= chance) continue;
      for (const Slot slot : predict::likely_slots(known, named)) {
        if (!held_out.covers(relation_of(slot))) continue;
        const auto answers = static_cast<double>(graph.run(named, slot).ends.size());
        open.push_back({{named, slot, no_concept,
                         hash_of(mix(base.seed()), {named, slot, no_concept}), 1 / chance},
                        std::clamp(answers, least_survey_size, most_survey_size) / chance});
        sizes += open.back().size;
      }
    }
  });
  const double rate =
      (held_out.is_cross_validated() ? surveyed_questions_if_small : surveyed_questions) /
      base.comm.sum(sizes);
  std::vector<Task> drawn;
  for (auto [task, size] : open) {
    const double chance = std::min(1.0, rate * size);
    task.count /= chance;
    if (Random(task.id).uniform() < chance) drawn.push_back(task);
  }

  return base.comm.all_gather(drawn);
}

/// The place of `answer` among the scored, where a tie counts half.
double rank_among(std::span<const Scored> scored, Concept answer, Concept concepts) {
  const auto own = std::ranges::find(scored, answer, &Scored::item);
  if (own == scored.end()) return static_cast<double>(scored.size() + 1 + concepts) / 2;
  double rank = 0.5;
  for (const Scored& each : scored)
    rank += each.score > own->score ? 1 : each.score == own->score ? 0.5 : 0;
  return rank;
}

class Checker {
 public:
  Checker(const Base& base, const predict::Knowledge& known, const HeldOut& held_out,
          std::span<const predict::Rankers> rankers)
      : known_(known),
        held_out_(held_out),
        rankers_(rankers),
        questions_(base, known, held_out),
        examiner_(known, Basis::all) {
    for (std::vector<double>& of_basis : reciprocal_ranks)
      of_basis.assign(held_out.asserted().size(), 0);
  }

  void ask(std::span<const Task> tasks) {
    std::vector<predict::Question> questions = questions_.posed(tasks);
    for (std::size_t t = 0; t < tasks.size(); ++t) {
      if (tasks[t].has_answer()) questions[t].wanted = ranked_by_factors;
    }
    const auto by_factors = known_.factors.best(questions);
    for (std::size_t t = 0; t < tasks.size(); ++t) {
      questions[t].wanted = predict::usual_shortlist;
      examiner_.ask(tasks[t].named, tasks[t].slot);
      tasks[t].has_answer() ? rank(tasks[t], questions[t], by_factors[t])
                            : survey(tasks[t], questions[t], by_factors[t]);
    }
  }

  /// For each basis. The first has, for each held-out assertion, the mean over its two questions.
  std::array<std::vector<double>, bases.size()> reciprocal_ranks;
  std::array<ScoreHistogram, bases.size()> histograms;

 private:
  std::vector<predict::Candidate> shortlist(const predict::Question& question,
                                            std::span<const Scored> by_factors) {
    return examiner_.shortlist(
        question, by_factors.first(std::min(std::ssize(by_factors), predict::usual_shortlist)));
  }

  /// For each basis.
  std::array<std::vector<Scored>, bases.size()> scored(const Task& task,
                                                       std::span<const Concept> answers,
                                                       const predict::Rankers& rankers) {
    const std::vector<predict::Evidence> evidence = examiner_.examine(answers);
    std::array<std::vector<Scored>, bases.size()> found;
    for (std::size_t b = 0; b < bases.size(); ++b) {
      const std::vector<float> scores =
          bases[b] == Basis::factors
              ? known_.factors.scores(task.named, task.slot, answers)
              : rankers.ranker(bases[b]).scores(relation_of(task.slot), evidence);
      for (std::size_t a = 0; a < answers.size(); ++a) found[b].push_back({answers[a], scores[a]});
    }
    return found;
  }

  void rank(const Task& task, const predict::Question& question,
            std::span<const Scored> by_factors) {
    const std::vector<Concept> answers = answers_of(shortlist(question, by_factors));
    auto lists = scored(task, answers, rankers_[held_out_.fold_of(task.triple()).value()]);

    // It is counted only where the survey could have met it, had it been missing.
    const auto place = std::ranges::find(answers, task.answer) - answers.begin();
    if (place < std::ssize(answers) &&
        std::ranges::binary_search(predict::likely_slots(known_, task.named), task.slot)) {
      for (std::size_t b = 0; b < bases.size(); ++b)
        histograms[b].at(lists[b][place].score).held_out.add(task.count);
    }

    const std::vector<predict::Candidate> by_graph = shortlist(question, {});
    std::erase_if(lists[static_cast<std::size_t>(Basis::graph)], [&](const Scored& each) {
      return !std::ranges::binary_search(by_graph, each.item, {}, &predict::Candidate::answer);
    });
    lists[static_cast<std::size_t>(Basis::factors)].assign(by_factors.begin(), by_factors.end());
    for (std::size_t b = 0; b < bases.size(); ++b)
      reciprocal_ranks[b][task.id] +=
          0.5 / rank_among(lists[b], task.answer, known_.graph.concepts());
  }

  void survey(const Task& task, const predict::Question& question,
              std::span<const Scored> by_factors) {
    const predict::Rankers& rankers = rankers_[task.id % rankers_.size()];
    std::vector<Concept> answers;
    std::vector<double> counts;
    for (const auto& [answer, position] : shortlist(question, by_factors)) {
      const double count = std::max(1.0, static_cast<double>(position + 1) / surveyed_candidates);
      if (Random(mix(task.id, answer)).uniform() * count >= 1) continue;
      answers.push_back(answer);
      counts.push_back(count * task.count);
    }
    const auto lists = scored(task, answers, rankers);
    for (std::size_t b = 0; b < bases.size(); ++b) {
      for (std::size_t a = 0; a < answers.size(); ++a)
        histograms[b].at(lists[b][a].score).missing.add(counts[a]);
    }
  }

  predict::Knowledge known_;
  const HeldOut& held_out_;
  std::span<const predict::Rankers> rankers_;
  HeldOutQuestions questions_;
  predict::Examiner examiner_;
};

}  // namespace

std::array<Checked, bases.size()> check(const Base& base, const predict::Knowledge& known,
                                        const HeldOut& held_out,
                                        std::span<const predict::Rankers> rankers,
                                        const Pause& pause) {
  const std::vector<Triple>& triples = held_out.asserted();
  std::vector<std::size_t> checked;
  double fairly_drawn = 0;
  for (std::size_t t = 0; t < triples.size(); ++t) {
    const std::optional<int> fold = held_out.fold_of(triples[t]);
    fairly_drawn += fold ? 1 : 0;
    if (fold && *fold < held_out.checked_folds()) checked.push_back(t);
  }

  std::vector<Task> tasks = survey_of(base, known, held_out);
  const double count = fairly_drawn / static_cast<double>(checked.size());
  for (const std::size_t t : checked) {
    const auto [start, relation, end] = triples[t];
    tasks.push_back({start, forwards(relation), end, t, count});
    tasks.push_back({end, backwards(relation), start, t, count});
  }
  Checker checker(base, known, held_out, rankers);
  share_out(base, "checking", std::move(tasks), pause,
            [&](std::span<const Task> batch) { checker.ask(batch); });

  std::array<Checked, bases.size()> found;
  for (std::size_t b = 0; b < bases.size(); ++b) {
    base.comm.reduce_in_place(checker.reciprocal_ranks[b]);
    std::vector<double> measured;
    found[b].relations.resize(base.relations.size());
    for (const std::size_t t : checked) {
      // `evaluate` has no question about a relation that the model lacks.
      if (!held_out.is_measured(triples[t]) ||
          known.rules.profile(forwards(triples[t].relation)).edges == 0)
        continue;
      measured.push_back(checker.reciprocal_ranks[b][t]);
      predict::Quality::OfRelation& own = found[b].relations[triples[t].relation];
      own = {own.questions + 2, own.reciprocal_ranks + 2 * measured.back()};
    }
    found[b].mrr = measured.empty() ? Estimate{0, 0, 1} : estimate_mean(measured);
    found[b].scores = std::move(checker.histograms[b]);
    parallel::add_over_ranks(base.comm, found[b].scores.bins);
  }
  return found;
}

std::array<ScoreHistogram, bases.size()> survey(const Base& base, const predict::Knowledge& known,
                                                const HeldOut& held_out,
                                                const predict::Rankers& rankers,
                                                const Pause& pause) {
  Checker checker(base, known, held_out, {&rankers, 1});
  share_out(base, "calibrating", survey_of(base, known, held_out), pause,
            [&](std::span<const Task> batch) { checker.ask(batch); });
  for (ScoreHistogram& scores : checker.histograms)
    parallel::add_over_ranks(base.comm, scores.bins);
  return std::move(checker.histograms);
}

}  // namespace blendspace::learning
