#include "curation/audit.hpp"

#include <algorithm>
#include <cstdint>
#include <set>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "core/error.hpp"
#include "core/random.hpp"
#include "core/sorted.hpp"
#include "curation/blocks.hpp"
#include "curation/choices.hpp"
#include "curation/contradictions.hpp"
#include "parallel/merge.hpp"

namespace blendspace::curation {
namespace {

using learned::Concept;
using learned::Triple;

/// Enough to fit a hundred weights.
constexpr double most_sampled = 20'000;

struct Suspect {
  /// Worst first.
  bool operator<(const Suspect& other) const {
    return std::tie(score, support, triple) < std::tie(other.score, other.support, other.triple);
  }

  Triple triple;
  float score;
  /// The same, unless it is denied.
  float support;
};

/// Describes triples by evidence that would be the same if the sources did not have them. The
/// factors were trained on them, and a concept's analogues were chosen by them, so neither has a
/// say.
class Witness {
 public:
  using Features = std::vector<float>;
  explicit Witness(const learned::Predictor& predictor)
      : ranker_(predictor.judgement().graph_ranker), examiner_(predictor.knowledge()) {}

  std::size_t width() const { return ranker_.inputs.size() + 4; }

  std::vector<Features> describe(Concept named, learned::Step step,
                                 std::span<const Concept> answers) {
    examiner_.ask(named, step);
    return features_of(learned::relation_of(step), examiner_.examine(answers, false));
  }
  Features describe(Triple triple) {
    return features_of(triple.relation, {examiner_.examine(triple, false)}).front();
  }

 private:
  std::vector<Features> features_of(learned::Relation relation,
                                    std::vector<learned::Evidence> evidence) const {
    std::vector<learned::Evidence> counts_alone;
    for (learned::Evidence& each : evidence) {
      each.analogues = {};
      counts_alone.push_back({.counts = each.counts});
    }
    const std::vector<float> scores = ranker_.scores(relation, evidence);
    const std::vector<float> expected = ranker_.scores(relation, counts_alone);

    std::vector<Features> all(evidence.size());
    for (std::size_t t = 0; t < all.size(); ++t) {
      const auto& sides = evidence[t].counts.sides;
      // How much is known of the lesser end is how much a lack of evidence means.
      all[t] = {1, scores[t], expected[t],
                std::min(sides[0].stated_degree, sides[1].stated_degree)};
      const learned::EvidenceRow row = row_of(evidence[t]);
      for (const std::uint32_t input : ranker_.inputs) all[t].push_back(row[input]);
    }
    return all;
  }

  const learned::Ranker& ranker_;
  learned::Examiner examiner_;
};

std::uint64_t code_of(const Triple& triple, Index seed) {
  return mix(mix(seed, triple.relation), mix(triple.start, triple.end));
}

/// Calls `visit(start, run)` for each run of stated assertions, by step.
template <class Visit>
void for_each_stated_run(const learned::Graph& graph, Index first, Index end, Visit visit) {
  std::vector<std::pair<Concept, learned::Run>> runs;
  for (auto start = static_cast<Concept>(first); start < end; ++start) {
    graph.for_each_run(start, [&](const learned::Run& run) {
      if (learned::is_forwards(run.step) && learned::relation_of(run.step) < graph.codes.stated)
        runs.emplace_back(start, run);
    });
  }
  std::ranges::stable_sort(runs, {}, [](const auto& each) { return each.second.step; });
  for (const auto& [start, run] : runs) visit(start, run);
}

/// Collective. The same on every rank, and sorted by relation.
std::vector<Triple> sample_of(parallel::Comm comm, const learned::Graph& graph, Index seed) {
  const auto for_each_triple = [&](auto visit) {
    for_each_block(comm, "sampling", graph.concepts(), [&](Index first, Index end) {
      for_each_stated_run(graph, first, end, [&](Concept start, const learned::Run& run) {
        for (const Concept other : run.ends) visit(learned::triple_of(start, run.step, other));
      });
    });
  };
  Index count = 0;
  for_each_triple([&](const Triple& /*triple*/) { ++count; });
  const double share = most_sampled / static_cast<double>(comm.sum(count));
  std::vector<Triple> mine;
  for_each_triple([&](const Triple& triple) {
    if (Random(code_of(triple, seed)).uniform() < share) mine.push_back(triple);
  });
  std::vector<Triple> all = comm.all_gather(mine);
  std::ranges::sort(all, {}, [](const Triple& triple) {
    return std::tuple(triple.relation, triple.start, triple.end);
  });
  return all;
}

/// Mistakes come in these kinds alike. The first two give an assertion an end of another, and so
/// are just as rare as real ones. The third joins any two concepts, as a shifted column or a bad
/// join does.
Triple made_up_from(Triple triple, std::span<const Triple> sample, const learned::Graph& graph,
                    Index seed) {
  enum Mistake { same_relation, any_relation, any_concepts, mistakes };
  Random random(code_of(triple, seed + 1));
  const auto mistake = static_cast<Mistake>(random.next() % mistakes);
  if (mistake == any_concepts) {
    // A base that is mostly terms or phrases without assertions could keep this drawing for long.
    constexpr int most_draws = 20;
    for (Concept* end : {&triple.start, &triple.end}) {
      for (int draw = 0; draw < most_draws; ++draw) {
        const auto drawn = static_cast<Concept>(random.next() % graph.concepts());
        if (!graph.is_stated(drawn)) continue;
        *end = drawn;
        break;
      }
    }
    return triple;
  }
  if (mistake == same_relation) sample = with_key(sample, triple.relation, &Triple::relation);
  const Triple& donor = sample[random.next() % sample.size()];
  const auto side = random.next() % 2 == 0 ? &Triple::start : &Triple::end;
  triple.*side = donor.*side;
  return triple;
}

std::vector<double> fit_test(parallel::Comm comm, const query::Session& session, Witness& witness) {
  const learned::Graph& graph = session.learned.predictor().knowledge().graph;
  const Index seed = session.model.recipe.seed;
  const std::vector<Triple> sample = sample_of(comm, graph, seed);
  Choices choices(witness.width());
  for_each_block(comm, "learning what wrong assertions look like", std::ssize(sample),
                 [&](Index first, Index end) {
                   for (Index i = first; i < end; ++i) {
                     const Triple made_up = made_up_from(sample[i], sample, graph, seed);
                     const bool crosses_sources = session.model.own_source(made_up.start) !=
                                                  session.model.own_source(made_up.end);
                     if (graph.has(made_up) || made_up.start == made_up.end || crosses_sources)
                       continue;
                     choices.begin(2 * i);
                     choices.add(witness.describe(sample[i]), 0, true);
                     choices.begin(2 * i + 1);
                     choices.add(witness.describe(made_up), 0, false);
                   }
                 });
  const std::vector<double> zeros(witness.width(), 0.0);
  return choices.fit(comm, zeros, 1, zeros);
}

}  // namespace

void audit(parallel::Comm comm, query::Session& session, const AuditJob& job,
           const std::function<void(const DoubtfulAssertion&)>& take) {
  if (job.top < 1) fail<UsageError>("--top must be at least 1");
  comm.agree([&] {
    session.model.require_cells("`audit`");
    session.learned.predictor();
  });
  const learned::Graph& graph = session.learned.predictor().knowledge().graph;
  Witness witness(session.learned.predictor());
  const std::vector<double> weights = fit_test(comm, session, witness);
  const auto support = [&](const Witness::Features& features) {
    return static_cast<float>(weighted_sum(weights, features));
  };

  std::vector<Suspect> suspects;
  const auto keep_worst = [&] {
    std::sort(suspects.begin(), suspects.end());
    suspects.resize(std::min(std::ssize(suspects), job.top));
  };
  for_each_block(comm, "auditing", graph.concepts(), [&](Index first, Index end) {
    std::set<Triple> contradicted;
    for (auto start = static_cast<Concept>(first); start < end; ++start) {
      for (const Triple& triple : contradictions_at(session, start)) {
        contradicted.insert(triple);
        suspects.push_back({triple, learned::denied_score, support(witness.describe(triple))});
      }
    }
    for_each_stated_run(graph, first, end, [&](Concept start, const learned::Run& run) {
      const std::vector<Witness::Features> described = witness.describe(start, run.step, run.ends);
      for (std::size_t e = 0; e < run.ends.size(); ++e) {
        const Triple triple = learned::triple_of(start, run.step, run.ends[e]);
        if (!contradicted.contains(triple))
          suspects.push_back({triple, support(described[e]), support(described[e])});
      }
    });
    if (std::ssize(suspects) / 2 > job.top) keep_worst();
  });
  keep_worst();

  const model::Model& model = session.model;
  parallel::visit_in_order(comm, suspects, job.top, [&](const Suspect& suspect) {
    DoubtfulAssertion found{model.label(suspect.triple.start),
                            model.relations[suspect.triple.relation],
                            model.label(suspect.triple.end), suspect.score};
    add_sources(session, suspect.triple, found);
    take(found);
  });
}

}  // namespace blendspace::curation
