#include "curation/audit/examples.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/log.hpp"
#include "learning/assertions.hpp"
#include "learning/mining/mining.hpp"
#include "parallel/share_out.hpp"
#include "store/scratch.hpp"

namespace blendspace::curation {
namespace {

using learning::WeightedTriple;
using learning::WeightedTriples;

/// With more mistakes, the copy would be too unlike the base.
constexpr double most_planted_share = 0.1;
/// Ample for a hundred weights to each kind of mistake, and enough for them.
constexpr double most_mistakes = 12'000;
constexpr double wanted_mistakes = 1'000;
constexpr Index most_plantings = 12;

WeightedTriples planted(const learning::Base& base, WeightedTriples own, const Planting& planting) {
  const auto is_symmetric = [&](Triple triple) {
    return triple.relation < base.relations.size() &&
           base.recipe.is_symmetric(base.relations[triple.relation]);
  };
  const auto swapped = [](Triple triple) {
    return Triple{triple.end, triple.relation, triple.start};
  };
  std::erase_if(own, [&](const WeightedTriple& each) {
    return std::ranges::binary_search(planting.replaced, each.triple) ||
           (is_symmetric(each.triple) &&
            std::ranges::binary_search(planting.replaced, swapped(each.triple)));
  });
  const std::ptrdiff_t kept = std::ssize(own);
  for (const Planting::Example& example : planting.examples) {
    if (example.is_real) continue;
    WeightedTriple made = example.assertion;
    if (base.owners.owns(made.triple.start)) own.push_back(made);
    made.triple = swapped(made.triple);
    if (is_symmetric(made.triple) && base.owners.owns(made.triple.start)) own.push_back(made);
  }
  std::ranges::sort(own.begin() + kept, own.end(), {}, &WeightedTriple::triple);
  std::ranges::inplace_merge(own, own.begin() + kept, {}, &WeightedTriple::triple);
  return own;
}

/// All that a TripleDescriber reads of the rules. Where few are planted, the concepts that they do
/// not touch keep their constants.
void mine_without_analogues(parallel::ArraySink& sink, const learning::Base& base,
                            const predict::Knowledge& known, const graph::Graph& graph,
                            const learning::Pause& pause) {
  const std::optional<learning::GraphChange> change =
      learning::GraphChange::between(base, known.graph, known.rules, graph);
  const log::Silence silence;
  learning::mine_paths(sink, {base, graph, nullptr, pause});
  const learning::Mining around{base, graph, change ? &*change : nullptr, pause};
  learning::mine_constants(sink, around);
  learning::mine_profiles(sink, around);
}

void describe(const learning::Base& base, const predict::Predictor& predictor,
              const WeightedTriples& own, const Planting& planting, std::uint64_t first_key,
              const learning::Pause& pause, std::vector<AuditExample>& examples) {
  const parallel::Comm comm = base.comm;
  const store::Scratch graph_file(comm, [&](parallel::ArraySink& sink) {
    learning::save_graph(sink, base, planted(base, own, planting));
  });
  std::optional<graph::Graph> graph;
  comm.agree([&] { graph.emplace(graph_file.reader().file(), base.codes()); });
  const store::Scratch rule_file(comm, [&](parallel::ArraySink& sink) {
    mine_without_analogues(sink, base, predictor.known, graph.value(), pause);
  });
  std::optional<predict::Rules> rules;
  comm.agree([&] { rules.emplace(rule_file.reader().file()); });

  TripleDescriber describer(base.knowledge(graph.value(), rules.value(),
                                           *predictor.known.embeddings, predictor.known.details),
                            predictor.rankers.graph_ranker);
  constexpr Index together = 128;
  const Index count = std::ssize(planting.examples);
  const auto describe_some = [&](Index unit) {
    for (Index i = unit * together; i < std::min(count, (unit + 1) * together); ++i) {
      const auto& [assertion, is_real, mistake] = planting.examples[i];
      examples.push_back({first_key + i, assertion.triple, is_real, mistake,
                          describer.describe(assertion.triple)});
    }
  };
  parallel::share_out(comm, "learning what wrong assertions look like",
                      (count + together - 1) / together, describe_some,
                      [&](Index /*done*/) { pause(); });
}

}  // namespace

std::vector<AuditExample> audit_examples(parallel::Comm comm, const query::Session& session,
                                         const std::function<void()>& pause) {
  const model::StoredModel& model = session.model;
  const predict::Predictor& predictor = session.predictor.learned();
  const graph::Graph& graph = predictor.known.graph;
  std::optional<store::Reader> reader;
  comm.agree([&] { reader.emplace(model.file.path()); });
  const learning::Base base{comm, session, reader.value(), model.recipe};
  WeightedTriples own;
  WeightedTriples stated;
  comm.agree([&] {
    own = own_assertions(base, graph);

    std::ranges::copy_if(own, std::back_inserter(stated), [&](const WeightedTriple& each) {
      return each.triple.relation < graph.codes.stated && is_listed_direction(model, each.triple);
    });
  });
  const auto count = static_cast<double>(std::max<Index>(1, comm.sum(std::ssize(stated))));
  const double share = std::min(most_planted_share, most_mistakes / count);
  const Index plantings =
      std::min(most_plantings, static_cast<Index>(std::ceil(wanted_mistakes / (share * count))));

  std::vector<AuditExample> examples;
  std::uint64_t first_key = 0;
  log::note("planting mistakes in a copy of the graph");
  for (Index p = 0; p < plantings; ++p) {
    const Planting planting = draw_planting(comm, model, graph, stated, share, mix(base.seed(), p));
    describe(base, predictor, own, planting, first_key, pause, examples);
    first_key += planting.examples.size();
  }
  return examples;
}

}  // namespace blendspace::curation
