#pragma once

#include <span>
#include <vector>

#include "graph/triple.hpp"
#include "model/model.hpp"

namespace blendspace::graph {

/// A model's features by slot, and so the concepts that have each slot: its *holders*. They are
/// read from the index where the model has one, and are otherwise worked out. Any thread may ask.
class Features {
 public:
  explicit Features(const model::StoredModel& opened);

  /// Ascending by the concept that they name.
  std::span<const model::Feature> of(Slot slot) const;
  /// The feature's own item, or `no_item`.
  model::Item find(model::Item named, Slot slot) const;

 private:
  std::vector<std::vector<model::Feature>> work_out() const;

  const model::StoredModel& model_;
  bool is_indexed_;
  model::Array<Index> starts_;
  model::Array<model::Feature, std::uint64_t> entries_;
  Lazy<std::vector<std::vector<model::Feature>>> worked_out_;
};

/// A feature of a transposed source, which is a row. Its cells are not counted.
model::Feature feature_in_row(const model::StoredModel& model, model::Item row);

}  // namespace blendspace::graph
