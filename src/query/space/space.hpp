#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "ann/inverted_file.hpp"
#include "model/model.hpp"
#include "query/space/table.hpp"
#include "query/vector.hpp"

namespace blendspace::query {

/// Stands for all sources.
inline constexpr int any_source = -1;

/// Where a model's items lie: at their rows of U Σ or V Σ, or for topics at the square roots of
/// their topic proportions, whose cosine is the Bhattacharyya coefficient.
class Space {
 public:
  explicit Space(const model::StoredModel& opened);

  /// Zeros for an item that is not represented: one whose factor is no more than rounding noise.
  Vector vector(Item item) const;
  /// @throws InputError if the item is not represented.
  Vector require_vector(Item item) const;
  /// The weighted sum of the items' vectors: an ad-hoc category.
  Vector category(std::span<const Scored> parts) const;
  /// All of one kind. Their vectors are not read until they are multiplied.
  const VectorTable& table(model::Kind kind, int source = any_source) const;
  /// @throws InputError if the table is empty.
  const VectorTable& require_table(model::Kind kind, int source = any_source) const;
  /// The first of that table, which is not read for this.
  Item require_first(model::Kind kind, int source) const;
  /// Of the concepts' unit vectors, times their degree weights where `similar` uses those. Null if
  /// the model has none.
  const ann::InvertedFile* index() const;
  /// Whether a source has the item.
  bool is_in(Item item, int source) const;

  /// For one pass over many items in ascending order, which leaves nothing in memory. What it gives
  /// is valid until its next call. For one thread.
  class Reader {
   public:
    explicit Reader(const Space& space) : space_(space), vector_(space.model.rank()) {}
    /// As `Model::factor` and `Space::vector`.
    std::span<const float> factor(Item item);
    std::span<const float> vector(Item item);

   private:
    const Space& space_;
    std::optional<model::Cursor<float>> rows_;
    std::optional<model::Cursor<float>> columns_;
    Vector vector_;
  };

  const model::StoredModel& model;

 private:
  void place(Item item, const float* factor, float* vector) const;
  std::vector<Item> items_of(model::Kind kind, int source) const;

  Vector values_;
  /// For each kind: that of all sources, and then one for each.
  std::vector<Lazy<StoredTable>> tables_;
  bool is_indexed_;
  Lazy<ann::InvertedFile> index_;
};

/// Whether the item is a document without a term. Its factor is then the prior of the topics, or
/// what centring has left, and says nothing about it. A slim copy has zeros in that place.
inline bool is_empty_document(const model::StoredModel& model, Item item) {
  if (!model.has_cells || model.is_row(item) || model.kind(item) != model::Kind::document)
    return false;
  return std::ranges::none_of(model.blocks, [&](const model::StoredBlock& block) {
    const Index place = block.place_of(model.column_of(item));
    return place >= 0 &&
           std::ranges::any_of(block.values.span(block.starts[place], block.starts[place + 1]),
                               [](double count) { return count != 0; });
  });
}

/// As --kind spells it.
std::string_view kind_name(model::Kind kind);

/// @throws UsageError for another name.
model::Kind kind_named(std::string_view name);

}  // namespace blendspace::query
