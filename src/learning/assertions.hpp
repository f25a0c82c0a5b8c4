#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "core/random.hpp"
#include "parallel/partition.hpp"
#include "parallel/structs.hpp"
#include "query/session.hpp"
#include "store/reader.hpp"

namespace blendspace::learning {

/// Collective, and called often during long work: the moment at which a checkpoint may be saved.
using Pause = std::function<void()>;

/// Collective. Ranges of a model's concepts with about as many edges and vectors to hold.
parallel::Partition partition_by_load(parallel::Comm comm, const query::Session& session);

/// The model that is learned from. Making one is collective.
struct Base {
  parallel::Comm comm;
  const query::Session& session;
  const store::Reader& file;
  const recipe::Recipe& recipe;
  const std::vector<std::string>& relations = session.model.relations;
  /// Which rank holds each concept's assertions and vector.
  parallel::Partition owners = partition_by_load(comm, session);

  RelationCodes codes() const { return graph::codes_of(session.model); }
  std::uint64_t seed() const { return static_cast<std::uint64_t>(recipe.seed); }
  /// With another graph, other rules and other vectors than the model's own.
  predict::Knowledge knowledge(const graph::Graph& graph, const predict::Rules& rules,
                               const predict::Embeddings& embeddings, predict::Details details,
                               const predict::BlendAxes* axes = nullptr) const {
    return {session.model, session.features, session.links, graph,  rules,
            embeddings,    &embeddings,      axes,          details};
  }
};

/// Its relation may be a derived one, or stand for a denial. The rest is as in a `graph::Edge`.
struct WeightedTriple {
  Triple triple;
  float strength;
  graph::SourceBits sources;
  float weight = 0;
};
/// Those whose start this rank owns, ascending by triple.
using WeightedTriples = Buffer<WeightedTriple>;

inline std::uint64_t hash_of(std::uint64_t seed, Triple triple) {
  return mix(mix(seed, triple.relation), std::uint64_t{triple.start} << 32 | triple.end);
}

/// Collective. Those of a graph's concepts from `first` to `end`, which the model numbers from
/// `first + offset`, without derived links.
WeightedTriples assertions_in(const Base& base, const graph::Graph& graph, Index first, Index end,
                              Index offset);

/// Local. This rank's, from a graph that `save_graph` wrote, with the derived links.
WeightedTriples own_assertions(const Base& base, const graph::Graph& graph);

/// Collective. Sends each to the owner of its start, and sorts them.
WeightedTriples send_to_starts(const Base& base, std::span<const WeightedTriple> assertions);

/// Local. This rank's share of the model's row labels.
StringTable owned_labels(const Base& base);

/// Collective. Adds the links that labels and bridges imply: from a phrase to its words, from a
/// concept to the commonest one that has the same stems, and across each bridge. Rules find out
/// for themselves what these are worth.
void add_derived_links(const Base& base, WeightedTriples& assertions);

/// Collective. Writes what graph::Graph reads. Each rank lays out its own concepts' edges.
void save_graph(parallel::ArraySink& sink, const Base& base, const WeightedTriples& assertions);

/// Collective. Writes what the embeddings need of the graph when they are used alone: the denials,
/// and which relations have loops.
void save_exceptions(parallel::ArraySink& sink, const Base& base,
                     const WeightedTriples& assertions);

}  // namespace blendspace::learning
