#pragma once

#include <functional>
#include <map>
#include <set>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "query/vector.hpp"

namespace blendspace::query {

/// Stands for all sources.
inline constexpr int any_source = -1;

/// The vectors of all items of one kind, side by side.
struct Table {
  std::size_t size() const { return items.size(); }
  std::span<const float> unit(std::size_t place) const { return {&units[place * width], width}; }
  /// -1 for an item that it lacks.
  Index place_of(Item item) const;
  /// The product of each unit vector with `query`.
  Vector products(const Vector& query) const;
  std::vector<Scored> best(const Vector& scores, Index top) const;

  std::size_t width = 0;
  /// Ascending.
  std::vector<Item> items;
  Buffer<float> units;
  /// 0, like its unit vector, for an item that is not represented.
  Vector norms;
};

/// Where a model's items lie: at their rows of U Σ or V Σ, or for topics at the square roots of
/// their topic proportions, whose cosine is the Bhattacharyya coefficient.
class Space {
 public:
  explicit Space(const model::Model& opened)
      : model(opened), values_(opened.values.begin(), opened.values.end()) {}

  /// Zeros for an item that is not represented: one whose factor is no more than rounding noise.
  Vector vector(Item item) const;
  /// @throws InputError if the item is not represented.
  Vector require_vector(Item item) const;
  /// The weighted sum of the items' vectors: an ad-hoc category.
  Vector category(std::span<const Scored> parts) const;
  /// All of one kind in order, without reading their vectors.
  const std::vector<Item>& items(model::Kind kind, int source = any_source) const;
  /// @throws InputError if there are none.
  const std::vector<Item>& require_items(model::Kind kind, int source = any_source) const;
  const Table& table(model::Kind kind, int source = any_source) const;
  /// @throws InputError if the table is empty.
  const Table& require_table(model::Kind kind, int source = any_source) const;

  using Visit = std::function<void(const Table&)>;
  /// Visits a table in one or more pieces. It is kept from the second scan on, so a lone question
  /// needs memory for one chunk of the file alone.
  void scan(model::Kind kind, int source, const Visit& visit) const;

  const model::Model& model;

 private:
  bool is_in(Item item, int source) const;
  void place(Item item, const float* factor, float* vector) const;
  void read_pieces(std::span<const Item> wanted, const Visit& visit) const;

  Vector values_;
  using Key = std::pair<model::Kind, int>;
  mutable std::map<Key, std::vector<Item>> items_;
  mutable std::map<Key, Table> tables_;
  mutable std::set<Key> scanned_;
};

/// As --kind spells it.
std::string_view kind_name(model::Kind kind);

/// @throws UsageError for another name.
model::Kind kind_named(std::string_view name);

}  // namespace blendspace::query
