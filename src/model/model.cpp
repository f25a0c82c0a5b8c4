#include "model/model.hpp"

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/error.hpp"

namespace blendspace::model {

StoredBlock::StoredBlock(const File& file, std::size_t number, BlockSummary described)
    : summary(std::move(described)),
      columns(file, block_path(number) + "/columns"),
      starts(file, block_path(number) + "/starts"),
      rows(file, block_path(number) + "/rows"),
      values(file, block_path(number) + "/values"),
      column_scales(file, block_path(number) + "/column_scales"),
      row_scales(file, block_path(number) + "/row_scales") {}

Index StoredBlock::place_of(Index column) const {
  const Index place = columns.lower_bound(column);
  return place < columns.size() && columns[place] == column ? place : -1;
}

Model::Model(const std::string& path)
    : file(path),
      rows(file, "/rows"),
      columns(file, "/columns"),
      slots(file, "/columns/slots"),
      named_rows(file, "/columns/named_rows") {
  require_model(file);
  description = description_from_json(file.text("/description"));
  recipe = recipe::from_toml(file.text("/recipe"), path);
  values = file.whole<double>("/singular_values");
  const Strings stored(file, "/relations");
  for (Index r = 0; r < stored.size(); ++r) relations.push_back(stored[r]);
  for (const BlockSummary& block : description.blocks)
    blocks.emplace_back(file, blocks.size(), block);
  has_cells = file.has("/blocks/0/rows");
  has_columns = file.has("/columns/labels");
  has_column_factors = file.has("/columns/factors");
  const auto fits = [&](const char* factors, Index count) {
    return file.rows(factors) == count && file.width(factors) == std::ssize(values);
  };
  if (values.empty() || !fits("/rows/factors", description.rows) ||
      (has_column_factors && !fits("/columns/factors", description.columns)) ||
      recipe.sources.size() != description.sources.size() ||
      blocks.size() < recipe.sources.size()) {
    file.fail_damaged("its shape");
  }
}

void Model::require_cells(std::string_view purpose) const {
  if (!has_cells)
    fail("{} is a slim copy with the vectors alone; {} needs the full model", file.path(), purpose);
}

std::pair<Index, Index> Model::columns_naming(std::string_view name) const {
  const Index count = has_columns ? description.columns : 0;
  const Index first =
      bisect(0, count, [&](Index j) { return named_part(columns.labels[j]) < name; });
  Index end = first;
  while (end < count && named_part(columns.labels[end]) == name) ++end;
  return {first, end};
}

Item Model::find_column(std::string_view name, Slot slot) const {
  const auto [first, end] = columns_naming(name);
  for (Index j = first; j < end; ++j) {
    if (slots[j] == slot) return column_item(j);
  }
  return no_item;
}

std::vector<float> Model::factor(Item item) const {
  if (is_row(item) || has_column_factors) {
    const float* row = is_row(item) ? rows.factors.row(item) : columns.factors.row(column_of(item));
    return {row, row + rank()};
  }
  if (recipe.method != recipe::Method::svd || recipe.balance == recipe::Balance::spectrum ||
      !has_cells) {
    fail("{} has no column factor, which this question needs; build it with --store all",
         file.path());
  }
  std::vector<float> sum(rank(), 0.0F);
  for_each_weighted(column_of(item), [&](Index row, double value) {
    const float* u = rows.factors.row(row);
    for (std::size_t l = 0; l < sum.size(); ++l)
      sum[l] += static_cast<float>(value / values[l]) * u[l];
  });
  return sum;
}

}  // namespace blendspace::model
