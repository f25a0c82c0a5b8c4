#include "query/space.hpp"

#include <cblas.h>

#include <algorithm>
#include <array>
#include <cmath>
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

/// Searches that all have the same table.
void search_together(std::span<const Search> searches, std::vector<std::vector<Scored>>& results) {
  const Table& table = *searches.front().among;
  const int width = static_cast<int>(table.width);
  const int count = static_cast<int>(searches.size());
  Vector directions;
  std::vector<Best> best;
  for (const Search& search : searches) {
    const Vector direction = unit(search.direction);
    directions.insert(directions.end(), direction.begin(), direction.end());
    best.emplace_back(search.top + std::ssize(search.left_out));
  }
  constexpr std::size_t slab = 1024;
  Vector cosines(slab * count);
  for (std::size_t first = 0; first < table.size(); first += slab) {
    const int rows = static_cast<int>(std::min(slab, table.size() - first));
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, count, rows, width, 1, directions.data(),
                width, table.unit(first).data(), width, 0, cosines.data(), rows);
    for (int s = 0; s < count; ++s) {
      float* own = &cosines[static_cast<std::size_t>(s) * rows];
      for (int i = 0; i < rows; ++i) own[i] = std::min(1.0F, own[i]);
      for (const auto& [item, gain] : searches[s].gains) {
        const Index i = table.place_of(item) - static_cast<Index>(first);
        if (i >= 0 && i < rows) own[i] += static_cast<float>(gain);
      }
      for (int i = 0; i < rows; ++i) {
        if (best[s].admits(own[i]) && table.norms[first + i] > 0)
          best[s].offer(table.items[first + i], own[i]);
      }
    }
  }
  for (int s = 0; s < count; ++s) {
    std::vector<Scored>& found = results.emplace_back(best[s].take());
    std::erase_if(found, [&](const Scored& x) {
      return std::ranges::count(searches[s].left_out, x.item) > 0;
    });
    found.resize(std::min(std::ssize(found), searches[s].top));
    // Scores stay within ±1, as cosines do.
    double most_gain = 0;
    for (const Scored& gain : searches[s].gains)
      most_gain = std::max(most_gain, table.place_of(gain.item) >= 0 ? gain.score : 0);
    for (Scored& each : found) each.score /= 1 + most_gain;
  }
}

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

std::vector<std::vector<Scored>> nearest(std::span<const Search> searches) {
  std::vector<std::vector<Scored>> results;
  for (std::size_t first = 0, end = 0; first < searches.size(); first = end) {
    while (end < searches.size() && searches[end].among == searches[first].among) ++end;
    search_together(searches.subspan(first, end - first), results);
  }
  return results;
}

void Space::place(Item item, const float* factor, float* vector) const {
  const std::size_t rank = model.rank();
  if (!model.has_topics()) {
    const bool represented = cblas_sdot(static_cast<int>(rank), factor, 1, factor, 1) >=
                             model::representation_floor * model::representation_floor;
    for (std::size_t l = 0; l < rank; ++l)
      vector[l] = represented ? static_cast<float>(factor[l] * model.values[l]) : 0;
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

std::vector<Item> Space::items(Kind kind, int source) const {
  const model::Description& description = model.description;
  const bool transposed =
      std::ranges::any_of(description.sources, &model::SourceSummary::transposed);
  const bool among_columns = model.has_columns && (transposed || kind != Kind::concept_label);
  std::vector<Item> found;
  for (Item item = 0; item < description.rows + (among_columns ? description.columns : 0); ++item) {
    if (model.kind(item) == kind && is_in(item, source)) found.push_back(item);
  }
  return found;
}

void Space::fill(Table& table) const {
  const std::size_t rank = table.width;
  table.units.resize(table.size() * rank);
  table.norms.resize(table.size());
  for (std::size_t first = 0, end = 0; first < table.size(); first = end) {
    const Item item = table.items[first];
    const bool is_row = model.is_row(item);
    const std::string path = is_row ? "/rows/factors" : "/columns/factors";
    const Index at = is_row ? item : model.column_of(item);
    const Index chunk = is_row || model.has_column_factors ? model.file.chunk_rows(path) : 0;
    // Whole chunks go straight into the table, past the model's own store of pages.
    end = first + chunk;
    if (chunk > 0 && at % chunk == 0 && end <= table.size() &&
        table.items[end - 1] == item + chunk - 1 && model.is_row(item + chunk - 1) == is_row) {
      model.file.read_into(path, Element::float32, at, chunk, &table.units[first * rank]);
    } else {
      end = first + 1;
      std::ranges::copy(model.factor(item), &table.units[first * rank]);
    }
    for (std::size_t i = first; i < end; ++i) {
      float* vector = &table.units[i * rank];
      place(table.items[i], vector, vector);
      table.norms[i] =
          static_cast<float>(std::sqrt(cblas_dsdot(static_cast<int>(rank), vector, 1, vector, 1)));
      if (table.norms[i] > 0) cblas_sscal(static_cast<int>(rank), 1 / table.norms[i], vector, 1);
    }
  }
}

const Table& Space::table(Kind kind, int source) const {
  if (const auto known = tables_.find({kind, source}); known != tables_.end()) return known->second;
  Table table{model.rank(), items(kind, source)};
  fill(table);
  return tables_[{kind, source}] = std::move(table);
}

const Table& Space::require_table(Kind kind, int source) const {
  const Table& found = table(kind, source);
  if (found.size() > 0) return found;
  fail("{} has no {}s{}; `blendspace info` shows what it holds", model.file.path(), kind_name(kind),
       source == any_source ? "" : " from source " + model.description.sources[source].name);
}

}  // namespace blendspace::query
