#include "query/space/space.hpp"

#include <cblas.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/error.hpp"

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

Index Table::place_of(Item item) const {
  // Mostly the items are consecutive.
  const Index guess = items.empty() ? -1 : item - items.front();
  if (guess >= 0 && guess < std::ssize(items) && items[guess] == item) return guess;
  const auto found = std::ranges::lower_bound(items, item);
  return found != items.end() && *found == item ? found - items.begin() : -1;
}

Vector Table::products(const Vector& query) const {
  Vector result(size());
  constexpr std::size_t slab = 1 << 20;
  for (std::size_t first = 0; first < size(); first += slab) {
    cblas_sgemv(CblasRowMajor, CblasNoTrans, static_cast<int>(std::min(slab, size() - first)),
                static_cast<int>(width), 1, unit(first).data(), static_cast<int>(width),
                query.data(), 1, 0, &result[first], 1);
  }
  return result;
}

std::vector<Scored> Table::best(const Vector& scores, Index top) const {
  Best kept(top);
  for (std::size_t i = 0; i < size(); ++i) kept.offer(items[i], scores[i]);
  return kept.take();
}

void Space::place(Item item, const float* factor, float* vector) const {
  const std::size_t rank = model.rank();
  if (!model.has_topics()) {
    const bool represented = cblas_sdot(static_cast<int>(rank), factor, 1, factor, 1) >=
                             model::representation_floor * model::representation_floor;
    if (represented)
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

const std::vector<Item>& Space::items(Kind kind, int source) const {
  if (const auto known = items_.find({kind, source}); known != items_.end()) return known->second;
  const model::Description& description = model.description;
  const bool transposed =
      std::ranges::any_of(description.sources, &model::SourceSummary::transposed);
  const bool among_columns = model.has_columns && (transposed || kind != Kind::concept_label);
  std::vector<Item> found;
  for (Item item = 0; item < description.rows + (among_columns ? description.columns : 0); ++item) {
    if (model.kind(item) == kind && is_in(item, source)) found.push_back(item);
  }
  return items_[{kind, source}] = std::move(found);
}

const std::vector<Item>& Space::require_items(Kind kind, int source) const {
  const std::vector<Item>& found = items(kind, source);
  if (!found.empty()) return found;
  fail("{} has no {}s{}; `blendspace info` shows what it holds", model.file.path(), kind_name(kind),
       source == any_source ? "" : " from source " + model.description.sources[source].name);
}

void Space::read_pieces(std::span<const Item> wanted, const Visit& visit) const {
  const int rank = static_cast<int>(model.rank());
  Table piece{model.rank()};
  while (!wanted.empty()) {
    // A piece is what one chunk holds. It goes past the model's store of pages, which would keep
    // it.
    const bool is_row = model.is_row(wanted.front());
    const bool stored = is_row || model.has_column_factors;
    const std::string path = is_row ? "/rows/factors" : "/columns/factors";
    const Item origin = is_row ? 0 : model.column_item(0);
    const Index chunk = stored ? model.file.chunk_rows(path) : model::hashed_rows;
    const Item chunk_end = origin + ((wanted.front() - origin) / chunk + 1) * chunk;
    const auto end = std::ranges::lower_bound(
        wanted, is_row ? std::min(chunk_end, model.description.rows) : chunk_end);
    piece.items.assign(wanted.begin(), end);
    wanted = {end, wanted.end()};

    const Item first = piece.items.front();
    const Index count = piece.items.back() - first + 1;
    piece.units.resize(count * rank);
    piece.norms.resize(piece.size());
    if (stored)
      model.file.read_into(path, Element::float32, first - origin, count, piece.units.data());
    for (std::size_t i = 0; i < piece.size(); ++i) {
      const Item item = piece.items[i];
      float* vector = &piece.units[i * rank];
      float* factor = &piece.units[(item - first) * rank];
      if (!stored) std::ranges::copy(model.factor(item), factor);
      place(item, factor, vector);
      piece.norms[i] = static_cast<float>(std::sqrt(cblas_dsdot(rank, vector, 1, vector, 1)));
      if (piece.norms[i] > 0) cblas_sscal(rank, 1 / piece.norms[i], vector, 1);
    }
    piece.units.resize(piece.size() * rank);
    visit(piece);
  }
}

const Table& Space::table(Kind kind, int source) const {
  if (const auto known = tables_.find({kind, source}); known != tables_.end()) return known->second;
  Table table{model.rank(), items(kind, source)};
  table.units.resize(table.size() * table.width);
  read_pieces(table.items, [&](const Table& piece) {
    std::ranges::copy(piece.units, &table.units[table.norms.size() * table.width]);
    table.norms.insert(table.norms.end(), piece.norms.begin(), piece.norms.end());
  });
  return tables_[{kind, source}] = std::move(table);
}

const Table& Space::require_table(Kind kind, int source) const {
  require_items(kind, source);
  return table(kind, source);
}

void Space::scan(Kind kind, int source, const Visit& visit) const {
  if (!tables_.contains({kind, source}) && scanned_.emplace(kind, source).second)
    read_pieces(items(kind, source), visit);
  else
    visit(table(kind, source));
}

}  // namespace blendspace::query
