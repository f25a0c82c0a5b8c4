#include "curation/curation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>
#include <vector>

#include "core/error.hpp"
#include "core/log.hpp"
#include "curation/audit/classifier.hpp"
#include "curation/blocks.hpp"
#include "parallel/merge.hpp"

namespace blendspace::curation {
namespace {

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

/// Calls `visit(start, run)` for each run of stated assertions, by slot.
template <class Visit>
void for_each_stated_run(const graph::Graph& graph, Index first, Index end, Visit visit) {
  std::vector<std::pair<Concept, graph::Run>> runs;
  for (auto start = static_cast<Concept>(first); start < end; ++start) {
    graph.for_each_stated_run(start, [&](const graph::Run& run) {
      if (is_forwards(run.slot)) runs.emplace_back(start, run);
    });
  }
  std::ranges::stable_sort(runs, {}, [](const auto& each) { return each.second.slot; });
  for (const auto& [start, run] : runs) visit(start, run);
}

/// The triples with this start that are both asserted and denied, by one source or by several.
std::vector<Triple> contradictions_at(const query::Session& session, Concept start) {
  std::vector<Triple> found;
  session.statements.for_each_testimony(start, [&](std::span<const graph::SourceEdge> stated,
                                                   const model::Testimony& testimony) {
    const Triple triple = triple_of(start, stated[0].slot, static_cast<Concept>(stated[0].other));
    if (testimony.is_contradiction() && is_forwards(stated[0].slot) &&
        is_listed_direction(session.model, triple))
      found.push_back(triple);
  });
  return found;
}

void say_how_good(const Classifier& classifier, query::Session& session) {
  if (classifier.beats_chance)
    return log::note(fmt::format(
        "on examples that it was not fitted on, it tells {} made-up assertions from {} real ones "
        "with an AUC of {:.3f}, and {:.3f} where two have exchanged an end (0.5 is chance)",
        with_commas(classifier.of_all.made_up), with_commas(classifier.of_all.real),
        classifier.of_all.auc, classifier.of_exchanges.auc));
  session.warnings.push_back(fmt::format(
      "this base cannot be audited: {} that exchanged an end could not be told from real ones (an "
      "AUC of {:.3f}, where 0.5 is chance). So every score but a contradiction's is 0, and their "
      "order means nothing; it takes more assertions about the same concepts",
      counted(classifier.of_exchanges.made_up, "made-up assertion"), classifier.of_exchanges.auc));
}

}  // namespace

void audit(parallel::Comm comm, query::Session& session, const AuditJob& job,
           const std::function<void(const DoubtfulAssertion&)>& take) {
  if (job.top < 1) fail<UsageError>("--top must be at least 1");
  comm.agree([&] {
    session.model.require_cells("`audit`");
    session.predictor.learned();
  });
  const predict::Predictor& predictor = session.predictor.learned();
  const graph::Graph& graph = predictor.known.graph;
  const Classifier classifier(comm, audit_examples(comm, session));
  say_how_good(classifier, session);
  TripleDescriber describer(predictor.known, predictor.rankers.graph_ranker);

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
        suspects.push_back(
            {triple, predict::denied_score, classifier.score(describer.describe(triple))});
      }
    }
    for_each_stated_run(graph, first, end, [&](Concept start, const graph::Run& run) {
      const std::vector<TripleDescriber::Features> described =
          describer.describe(start, run.slot, run.ends);
      for (std::size_t e = 0; e < run.ends.size(); ++e) {
        const Triple triple = triple_of(start, run.slot, run.ends[e]);
        if (contradicted.contains(triple) || !is_listed_direction(session.model, triple)) continue;
        const float score = classifier.score(described[e]);
        suspects.push_back({triple, score, score});
      }
    });
    if (std::ssize(suspects) / 2 > job.top) keep_worst();
  });
  keep_worst();

  const model::StoredModel& model = session.model;
  parallel::visit_in_order(comm, suspects, job.top, [&](const Suspect& suspect) {
    DoubtfulAssertion found{model.label(suspect.triple.start),
                            model.relations[suspect.triple.relation],
                            model.label(suspect.triple.end), suspect.score};
    graph::Parties parties = session.statements.parties(suspect.triple);
    found.sources = std::move(parties.asserting);
    found.denied_by = std::move(parties.denying);
    take(found);
  });
}

}  // namespace blendspace::curation
