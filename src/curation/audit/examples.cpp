#include "curation/audit/examples.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/log.hpp"
#include "curation/blocks.hpp"
#include "learning/graph_writer.hpp"
#include "learning/mining/mining.hpp"
#include "model/schema.hpp"
#include "store/scratch.hpp"

namespace blendspace::curation {
namespace {

using learned::Triple;
using learning::Assertion;
using learning::Assertions;

/// With more mistakes, the copy would be too unlike the base.
constexpr double most_planted_share = 0.1;
/// Ample for a hundred weights to each kind of mistake, and enough for them.
constexpr double most_mistakes = 12'000;
constexpr double wanted_mistakes = 1'000;
constexpr Index most_plantings = 12;

/// Those that start at this rank's concepts, with denials and derived links.
Assertions own_assertions(const learning::Base& base, const learned::Graph& graph) {
  Assertions own;
  for (Index start = base.owners.begin(); start < base.owners.end(); ++start) {
    graph.for_each_run(start, [&](const learned::Run& run) {
      if (!learned::is_forwards(run.step)) return;
      for (Index edge = run.first_edge; edge < run.first_edge + std::ssize(run.ends); ++edge)
        own.push_back({learned::triple_of(start, run.step, graph.end_of(edge)),
                       graph.strength(edge), graph.sources(edge)});
    });
  }
  return own;
}

Assertions planted(const learning::Base& base, Assertions own, const Planting& planting) {
  const auto is_symmetric = [&](Triple triple) {
    return triple.relation < base.relations.size() &&
           base.recipe.is_symmetric(base.relations[triple.relation]);
  };
  const auto mirror = [](Triple triple) {
    return Triple{triple.end, triple.relation, triple.start};
  };
  std::erase_if(own, [&](const Assertion& each) {
    return std::ranges::binary_search(planting.replaced, each.triple) ||
           (is_symmetric(each.triple) &&
            std::ranges::binary_search(planting.replaced, mirror(each.triple)));
  });
  for (const Planting::Example& example : planting.examples) {
    if (example.is_real) continue;
    Assertion made = example.assertion;
    if (base.owners.owns(made.triple.start)) own.push_back(made);
    made.triple = mirror(made.triple);
    if (is_symmetric(made.triple) && base.owners.owns(made.triple.start)) own.push_back(made);
  }
  std::ranges::sort(own, {}, &Assertion::triple);
  return own;
}

/// All that a Witness reads of the rules.
void mine_without_analogues(parallel::ArraySink& sink, const learning::Base& base,
                            const learned::Graph& graph) {
  namespace schema = model::schema::learned;
  const log::Silence silence;
  learning::mine_paths(sink, base, graph, [] {});
  learning::mine_constants(sink, base, graph);
  learning::mine_profiles(sink, base, graph);
  sink.write_offsets(schema::analogue_starts, Buffer<std::uint64_t>(base.owners.size() + 1, 0));
  sink.write(schema::analogues, Buffer<learned::Concept>());
  sink.write(schema::likenesses, Buffer<float>());
}

void describe(const learning::Base& base, const learned::Predictor& predictor,
              const Assertions& own, const Planting& planting, std::uint64_t first_key,
              std::vector<AuditExample>& examples) {
  const parallel::Comm comm = base.comm;
  const store::Scratch graph_file(comm, [&](parallel::ArraySink& sink) {
    learning::save_graph(sink, base, planted(base, own, planting));
  });
  std::optional<learned::Graph> graph;
  comm.agree([&] { graph.emplace(graph_file.reader().file(), base.codes()); });
  const store::Scratch rule_file(
      comm, [&](parallel::ArraySink& sink) { mine_without_analogues(sink, base, graph.value()); });
  std::optional<learned::Rules> rules;
  comm.agree([&] { rules.emplace(rule_file.reader().file()); });

  Witness witness({graph.value(), rules.value(), predictor.knowledge().factors},
                  predictor.judgement().graph_ranker);
  for_each_block(comm, "learning what wrong assertions look like", std::ssize(planting.examples),
                 [&](Index first, Index end) {
                   for (Index i = first; i < end; ++i) {
                     const auto& [assertion, is_real, mistake] = planting.examples[i];
                     examples.push_back({first_key + i, assertion.triple, is_real, mistake,
                                         witness.describe(assertion.triple)});
                   }
                 });
}

}  // namespace

std::vector<AuditExample> audit_examples(parallel::Comm comm, const query::Session& session) {
  const model::Model& model = session.model;
  const learned::Predictor& predictor = session.learned.predictor();
  const learned::Graph& graph = predictor.knowledge().graph;
  std::optional<store::Reader> reader;
  comm.agree([&] { reader.emplace(model.file.path()); });
  const learning::Base base{
      comm,         reader.value(),  model.description,
      model.recipe, model.relations, parallel::Partition::even(comm, graph.concepts())};
  Assertions own;
  Assertions stated;
  comm.agree([&] {
    own = own_assertions(base, graph);
    std::ranges::copy_if(own, std::back_inserter(stated), [&](const Assertion& each) {
      return each.triple.relation < graph.codes.stated && is_listed_direction(model, each.triple);
    });
  });
  const auto count = static_cast<double>(std::max<Index>(1, comm.sum(std::ssize(stated))));
  const double share = std::min(most_planted_share, most_mistakes / count);
  const Index plantings =
      std::min(most_plantings, static_cast<Index>(std::ceil(wanted_mistakes / (share * count))));

  std::vector<AuditExample> examples;
  std::uint64_t first_key = 0;
  Progress progress("planting mistakes");
  for (Index p = 0; p < plantings; ++p) {
    progress.update(static_cast<double>(p), static_cast<double>(plantings));
    const Planting planting = draw_planting(comm, model, graph, stated, share, mix(base.seed(), p));
    describe(base, predictor, own, planting, first_key, examples);
    first_key += planting.examples.size();
  }
  return examples;
}

}  // namespace blendspace::curation
