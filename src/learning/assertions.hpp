#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/random.hpp"
#include "graph/graph.hpp"
#include "model/description.hpp"
#include "parallel/partition.hpp"
#include "recipe/recipe.hpp"
#include "store/reader.hpp"

namespace blendspace::learning {

using learned::Concept;
using learned::Relation;
using learned::Step;
using learned::Triple;

/// The model that is learned from.
struct Base {
  parallel::Comm comm;
  const store::Reader& file;
  const model::Description& description;
  const recipe::Recipe& recipe;
  std::vector<std::string> relations;
  /// Which rank holds each concept's assertions and vector.
  parallel::Partition owners;

  learned::RelationCodes codes() const { return {static_cast<Relation>(relations.size())}; }
  std::uint64_t seed() const { return static_cast<std::uint64_t>(recipe.seed); }
};

/// Its relation may be a derived one, or stand for a denial.
struct Assertion {
  Triple triple;
  float strength;
  learned::SourceBits sources;
};
/// Those whose start this rank owns, ascending by triple.
using Assertions = Buffer<Assertion>;

inline std::uint64_t hash_of(std::uint64_t seed, Triple triple) {
  return mix(mix(seed, triple.relation), std::uint64_t{triple.start} << 32 | triple.end);
}

/// Collective. What the sources assert or deny, as `model::Testimony` finds it. `channels`
/// names the sources in the order of their bits.
Assertions read_assertions(const Base& base, std::span<const std::string> channels);

/// Collective. Writes the triples that the sources only doubt, if there are any. Nothing is learned
/// from these; each loses some of its score.
void save_doubts(parallel::ArraySink& sink, const Base& base);

/// Collective. Sends each to the owner of its start, and sorts them.
Assertions deal(const Base& base, std::span<const Assertion> assertions);

/// Local. This rank's share of the model's row labels.
StringTable owned_labels(const Base& base);

}  // namespace blendspace::learning
