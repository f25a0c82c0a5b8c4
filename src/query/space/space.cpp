#include "query/space/space.hpp"

#include <cblas.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <string>

#include "core/error.hpp"
#include "core/simd.hpp"
#include "model/schema.hpp"

namespace blendspace::query {
namespace {

using model::Kind;

constexpr std::array<std::string_view, 6> kind_names{"concept",  "column",    "document",
                                                     "category", "neighbour", "feature"};

}  // namespace

std::string_view kind_name(Kind kind) { return kind_names.at(static_cast<std::size_t>(kind)); }

Kind kind_named(std::string_view name) {
  const std::string_view wanted =
      name == "term" || name == "terms" || name == "row" || name == "rows" ? "concept" : name;
  for (std::size_t i = 0; i < kind_names.size(); ++i) {
    if (wanted == kind_names[i] || wanted == std::string(kind_names[i]) + "s")
      return static_cast<Kind>(i);
  }
  fail<UsageError>("--kind takes concept, feature, document or column, not '{}'", name);
}

Space::Space(const model::StoredModel& opened)
    : model(opened),
      values_(opened.values.begin(), opened.values.end()),
      tables_(kind_names.size() * (opened.description.sources.size() + 1)),
      is_indexed_(opened.file.has(model::schema::nearest_rows)) {}

std::span<const float> Space::Reader::factor(Item item) {
  const model::StoredModel& opened = space_.model;
  const bool is_row = opened.is_row(item);
  if (!is_row && !opened.has_column_factors) return vector_ = opened.factor(item);
  std::optional<model::Cursor<float>>& cursor = is_row ? rows_ : columns_;
  if (!cursor) cursor.emplace(opened.axis_of(item).factors.pages().dataset());
  return {cursor->row(opened.position_of(item)), opened.rank()};
}

std::span<const float> Space::Reader::vector(Item item) {
  const float* stored = factor(item).data();
  space_.place(item, stored, vector_.data());
  return vector_;
}

void Space::place(Item item, const float* factor, float* vector) const {
  const std::size_t rank = model.rank();
  if (!model.has_topics()) {
    const bool represented = cblas_sdot(static_cast<int>(rank), factor, 1, factor, 1) >=
                             model::representation_floor * model::representation_floor;
    if (represented &&
        !(model.recipe.method == recipe::Method::pca && is_empty_document(model, item)))
      std::transform(factor, factor + rank, values_.begin(), vector, std::multiplies());
    else
      std::fill_n(vector, rank, 0.0F);
    return;
  }
  // An empty document has the prior's proportions, which say nothing about it.
  bool has_words = model.is_row(item) || !model.has_cells;
  if (!has_words)
    model.for_each_weighted(model.column_of(item),
                            [&](Index /*row*/, double value) { has_words |= value != 0; });
  const auto share = [&](std::size_t l) {
    return factor[l] * (model.is_row(item) ? model.values[l] : 1);
  };
  double total = 0;
  for (std::size_t l = 0; l < rank; ++l) total += share(l);
  for (std::size_t l = 0; l < rank; ++l)
    vector[l] = has_words && total > 0 ? static_cast<float>(std::sqrt(share(l) / total)) : 0;
}

Vector Space::vector(Item item) const {
  Vector result = model.factor(item);
  place(item, result.data(), result.data());
  return result;
}

Vector Space::require_vector(Item item) const {
  Vector result = vector(item);
  if (norm(result) > 0) return result;
  fail(
      "nothing is known about '{}': it is not represented, since its cells are empty or the "
      "model's {} axes do not reach it; add assertions about it, or build with a larger -k",
      model.label(item), model.rank());
}

Vector Space::category(std::span<const Scored> parts) const {
  Vector sum(model.rank(), 0.0F);
  double lengths = 0;
  for (const auto& [item, weight] : parts) {
    const Vector part = require_vector(item);
    add_scaled(weight, part, sum);
    lengths += std::abs(weight) * norm(part);
  }
  if (norm(sum) <= 1e-5 * lengths)
    fail("the parts of the question cancel each other; leave one out");
  return sum;
}

bool Space::is_in(Item item, int source) const {
  if (source == any_source) return true;
  if (model.description.sources[source].apart) return model.own_source(item) == source;
  const model::StoredBlock& block = model.blocks[source];
  return model.is_row(item) ? block.row_scales[item] != 0
                            : block.place_of(model.column_of(item)) >= 0;
}

std::vector<Item> Space::items_of(Kind kind, int source) const {
  std::vector<Item> found;
  const auto add_from = [&](const model::Axis& axis, Item first, Index count) {
    const std::span<const std::uint16_t> codes = axis.kinds.span(0, count);
    const auto is_of_kind = [kind](std::uint16_t code) { return model::kind_in(code) == kind; };
    std::size_t size = found.size();
    found.resize(size + std::ranges::count_if(codes, is_of_kind));
    for (Index i = 0; i < count; ++i) {
      if (is_of_kind(codes[i]) && (source == any_source || is_in(first + i, source)))
        found[size++] = first + i;
    }
    found.resize(size);
  };

  add_from(model.rows, 0, model.description.rows);
  if (model.has_columns && (model.is_transposed() || kind != Kind::concept_label))
    add_from(model.columns, model.column_item(0), model.description.columns);
  return found;
}

const VectorTable& Space::table(Kind kind, int source) const {
  const std::size_t place =
      static_cast<std::size_t>(kind) * (model.description.sources.size() + 1) +
      (source - any_source);
  return tables_.at(place).get([&] { return StoredTable(*this, items_of(kind, source)); });
}

Item Space::require_first(Kind kind, int source) const {
  for (Item row = 0; is_indexed_ && kind == Kind::concept_label && row < model.description.rows;
       ++row) {
    if (model.kind(row) == kind && is_in(row, source)) return row;
  }
  return require_table(kind, source).items().front();
}

const ann::InvertedFile* Space::index() const {
  if (!is_indexed_) return nullptr;
  return &index_.get([&] {
    ann::InvertedFile opened(model.file, model::schema::nearest_rows);
    if (opened.width() != simd::padded(model.rank()))
      model.file.fail_damaged(model::schema::nearest_rows);
    return opened;
  });
}

const VectorTable& Space::require_table(Kind kind, int source) const {
  const VectorTable& found = table(kind, source);
  if (found.size() > 0) return found;
  fail("{} has no {}s{}; `blendspace info` shows what it holds", model.file.path(), kind_name(kind),
       source == any_source ? "" : " from source " + model.description.sources[source].name);
}

}  // namespace blendspace::query
