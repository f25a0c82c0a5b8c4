#pragma once

#include <atomic>
#include <memory>
#include <span>
#include <vector>

#include "core/best.hpp"
#include "graph/statements.hpp"
#include "model/model.hpp"
#include "query/vector.hpp"

namespace blendspace::query {

/// How well known a concept with so many neighbours is: up to 1, by the root of the logarithm.
float weight_of_count(float count);

/// A concept's *neighbourhood* is its neighbour column in the weighted matrix: itself, and what any
/// assertion links it to. A few hundred axes blur these, so that rare concepts in one corner all
/// look alike. This compares them exactly.
class Neighbourhoods {
 public:
  Neighbourhoods(const model::StoredModel& opened, const graph::OpenGraph& graph);

  /// False for a model without neighbour columns, such as a classic one.
  bool exist() const { return is_slim_ || !blocks_.empty(); }
  /// Ascending by row.
  std::vector<Scored> of(Item item) const;
  /// For each row, its neighbours in all sources, or for a source without neighbour columns its
  /// cells, counted by the sources' weights.
  std::span<const float> counts() const;
  /// For each row, the weight of that count.
  std::span<const float> degree_weights() const;
  /// The same for one row, without reading the others.
  float degree_weight(Item item) const;

  /// The neighbours that are asserted to be its opposites, ascending.
  std::vector<Item> opposites(Item item) const;

  /// The cosine of each other concept's neighbourhood with this one's, where it is positive.
  /// Ascending. For a hub, it follows as many of the rarest neighbours as a bound on work allows.
  std::vector<Scored> overlaps(Item item) const;
  double overlap(Item a, Item b) const;

 private:
  /// Where a row's column is among a block's, or -1.
  Index place_in(const model::StoredBlock& block, Item item) const;
  double norm_of(Item item) const;
  float count_of(Item item) const;
  /// The weight of a source beside the heaviest.
  double share_of(const recipe::Source& source) const;

  const model::StoredModel& model_;
  const graph::OpenGraph& graph_;
  bool is_slim_;
  /// The slots of the relations that join opposites.
  std::vector<model::Slot> opposing_slots_;
  std::vector<const model::StoredBlock*> blocks_;
  model::Array<Index> slim_starts_;
  model::Array<Index> slim_rows_;
  model::Array<float> slim_values_;
  model::Array<Index> slim_opposites_;
  model::Array<float> slim_counts_;
  Lazy<Vector> counts_;
  Lazy<Vector> degree_weights_;
  /// 0 until it is known. Threads that work one out together store the same number.
  Lazy<std::unique_ptr<std::atomic<float>[]>> norms_;
};

}  // namespace blendspace::query
