#pragma once

#include <atomic>
#include <functional>
#include <span>
#include <vector>

#include "model/model.hpp"
#include "query/space/table.hpp"

namespace blendspace::query {

class Space;

/// A model's own items, whose vectors stay in its file. The first pass reads them a slab at a time,
/// so a lone question needs no more memory than that. Later passes use the factors where they are
/// mapped. Where that is not possible, they use a copy of the unit vectors unless it would be too
/// large. All of these ways give the same numbers.
class StoredTable : public VectorTable {
 public:
  StoredTable(const Space& space, std::vector<Item> items);

  std::span<const Item> items() const override { return items_; }
  std::span<const float> norms() const override;
  void multiply(std::span<const float> queries, std::size_t width,
                const std::function<void(const Slab&)>& visit) const override;

 private:
  /// Calls `visit(first place, items)` for the items that lie close together in one factor.
  template <class Visit>
  void for_each_run(Visit visit) const;
  /// The run's unit vectors.
  HeldTable read_run(std::span<const Item> run) const;
  void multiply_factors(std::span<const float> queries, bool is_first_pass,
                        const std::function<void(const Slab&)>& visit) const;

  const Space& space_;
  const model::StoredModel& model_;
  std::vector<Item> items_;
  /// Whether the model has the norms that let its factors be multiplied as they are.
  bool has_norms_;
  Lazy<Vector> norms_;
  Lazy<std::vector<HeldTable>> copy_;
  mutable std::atomic<bool> has_been_read_ = false;
};

}  // namespace blendspace::query
