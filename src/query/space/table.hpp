#pragma once

#include <atomic>
#include <functional>
#include <span>
#include <vector>

#include "core/best.hpp"
#include "core/buffer.hpp"
#include "model/model.hpp"
#include "query/vector.hpp"

namespace blendspace::query {

/// Items with a vector each, to be compared with queries.
class VectorTable {
 public:
  virtual ~VectorTable() = default;

  /// Ascending.
  virtual std::span<const Item> items() const = 0;
  /// The length of each item's vector; 0 for one that is not represented.
  virtual std::span<const float> norms() const = 0;

  /// Some consecutive items, and the products of their unit vectors with each query in turn.
  struct Slab {
    std::size_t first;
    std::span<const float> norms;
    /// [queries, norms.size()]. The visitor may change them.
    float* products;
  };
  /// Many queries cost little more than one. They stand side by side, each `width` long.
  virtual void multiply(std::span<const float> queries, std::size_t width,
                        const std::function<void(const Slab&)>& visit) const = 0;

  std::size_t size() const { return items().size(); }
  /// -1 for an item that it lacks.
  Index place_of(Item item) const;
  /// The product of each unit vector with `query`.
  Vector products(const Vector& query) const;
  std::vector<Scored> best(const Vector& scores, Index top) const;
};

/// `out` [queries, rows] gets the product of each query with each row.
void multiply_rows(std::span<const float> queries, std::size_t width, const float* rows,
                   std::size_t row_count, float* out);

/// A table that holds its unit vectors.
class HeldTable : public VectorTable {
 public:
  explicit HeldTable(std::size_t width) : width_(width) {}

  void reserve(std::size_t count) { units_.reserve(count * width_); }
  /// For `place_of` to work, in ascending order.
  void add(Item item, std::span<const float> vector);
  std::span<const float> unit(std::size_t place) const { return {&units_[place * width_], width_}; }
  std::size_t bytes() const { return size() * ((width_ + 1) * sizeof(float) + sizeof(Item)); }

  std::span<const Item> items() const override { return items_; }
  std::span<const float> norms() const override { return norms_; }
  void multiply(std::span<const float> queries, std::size_t width,
                const std::function<void(const Slab&)>& visit) const override;

 private:
  std::size_t width_;
  std::vector<Item> items_;
  Buffer<float> units_;
  Vector norms_;
};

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
