#include "model/model.hpp"

#include "core/error.hpp"

namespace blendspace::model {

StoredBlock::StoredBlock(const File& file, const schema::BlockPaths& paths, BlockSummary described)
    : summary(std::move(described)),
      columns(file, paths.columns),
      starts(file, paths.starts),
      rows(file, paths.rows),
      values(file, paths.values),
      column_scales(file, paths.column_scales),
      row_scales(file, paths.row_scales) {}

StoredModel::StoredModel(const std::string& path)
    : file(path),
      rows{{file, schema::row_labels},
           {file, schema::row_kinds},
           {file, schema::row_factors},
           {file, schema::row_norms}},
      columns{{file, schema::column_labels},
              {file, schema::column_kinds},
              {file, schema::column_factors},
              {file, schema::column_norms}},
      slots(file, schema::column_slots),
      named_rows(file, schema::named_rows) {
  require_model(file);
  description = description_from_json(file.text(schema::description));
  recipe = recipe::from_toml(file.text(schema::recipe), path);
  values = file.whole<double>(schema::singular_values);
  const Strings stored(file, schema::relations);
  for (Index r = 0; r < stored.size(); ++r) relations.emplace_back(stored[r]);
  for (const BlockSummary& block : description.blocks)
    blocks.emplace_back(file, schema::BlockPaths(blocks.size()), block);
  has_cells = file.has(schema::BlockPaths(0).rows);
  has_norms = file.has(schema::row_norms);
  has_columns = file.has(schema::column_labels);
  has_column_factors = file.has(schema::column_factors);
  const auto fits = [&](const char* factors, Index count) {
    return file.rows(factors) == count && file.width(factors) == std::ssize(values);
  };
  if (values.empty() || !fits(schema::row_factors, description.rows) ||
      (has_column_factors && !fits(schema::column_factors, description.columns)) ||
      recipe.sources.size() != description.sources.size() ||
      blocks.size() < recipe.sources.size()) {
    file.fail_damaged("its shape");
  }
}

void StoredModel::require_cells(std::string_view purpose) const {
  if (!has_cells)
    fail("{} is a slim copy with the vectors alone; {} needs the full model", file.path(), purpose);
}

std::pair<Index, Index> StoredModel::columns_naming(std::string_view name) const {
  const Index count = has_columns ? description.columns : 0;
  const Index first =
      bisect(0, count, [&](Index j) { return named_part(columns.labels[j]) < name; });
  Index end = first;
  while (end < count && named_part(columns.labels[end]) == name) ++end;
  return {first, end};
}

Item StoredModel::find_concept(std::string_view label) const {
  if (const Item row = rows.labels.find(label); row >= 0) return row;
  return is_transposed() ? find_column(label, slot_of(Kind::concept_label)) : no_item;
}

Item StoredModel::find_column(std::string_view name, Slot slot) const {
  const auto [first, end] = columns_naming(name);
  for (Index j = first; j < end; ++j) {
    if (slots[j] == slot) return column_item(j);
  }
  return no_item;
}

std::vector<float> StoredModel::factor(Item item) const {
  if (is_row(item) || has_column_factors) {
    const float* row = axis_of(item).factors.row(position_of(item));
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

std::vector<std::string_view> StoredModel::values_of(const std::string& group,
                                                     std::string_view key) const {
  std::vector<std::string_view> found;
  if (!file.has(group)) return found;
  const schema::Pairs paths(group);
  const Strings keys(file, paths.keys);
  const Strings labels(file, paths.labels);
  for (Index i = keys.lower_bound(key); i < keys.size() && keys[i] == key; ++i)
    found.push_back(labels[i]);
  return found;
}

}  // namespace blendspace::model
