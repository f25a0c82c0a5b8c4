#include "commands/id_columns.hpp"

#include <algorithm>
#include <array>

namespace blendspace::commands {
namespace {

constexpr std::array<std::pair<const char*, const char*>, 5> id_keys{{{"label", "id"},
                                                                      {"start", "start_id"},
                                                                      {"end", "end_id"},
                                                                      {"left", "left_id"},
                                                                      {"right", "right_id"}}};

void add_inner_ids(const Model& model, Value& row) {
  for (Value& member : row) {
    if (!member.is_array()) continue;
    for (Value& inner : member) {
      if (inner.is_object()) add_ids(model, inner, false);
    }
  }
  if (!row.contains("bindings")) return;
  Value ids = Value::object();
  for (const auto& binding : row["bindings"].items()) {
    if (const auto id = model.id_of(binding.value())) ids[binding.key()] = *id;
  }
  if (!ids.empty()) row["ids"] = ids;
}

}  // namespace

void add_ids(const Model& model, Value& row, bool for_every_label, const PairPrefixes& prefixes) {
  if (!for_every_label) add_inner_ids(model, row);
  for (const auto& [key, id_key] : id_keys) {
    if (!row.contains(key) || !row[key].is_string() || row.contains(id_key)) continue;
    const std::string label = row[key];
    const std::string_view side = key;
    const std::string prefix = side == "left"    ? prefixes.left
                               : side == "right" ? prefixes.right
                                                 : "";
    std::optional<std::string> id = model.id_of(prefix + label);
    // Sources without a bridge share their labels.
    if (!id && prefix.ends_with(':')) id = model.id_of(label);
    if (id || for_every_label) row[id_key] = id.value_or(label);
  }
}

ColumnNames with_id_headings(ColumnNames headings) {
  for (const auto& [key, id_key] : id_keys) {
    if (std::ranges::count(headings, key) > 0 && std::ranges::count(headings, id_key) == 0)
      headings.emplace_back(id_key);
  }
  return headings;
}

Results with_ids(const Request& request, Results results, const PairPrefixes& prefixes) {
  for (Value& row : results.rows) {
    if (request.is_for_data()) add_ids(request.stored_model(), row, false, prefixes);
    if (request.has("ids")) add_ids(request.stored_model(), row, true, prefixes);
  }
  return results;
}

ColumnNames with_ids(const Request& request, ColumnNames headings) {
  return request.has("ids") ? with_id_headings(std::move(headings)) : headings;
}

}  // namespace blendspace::commands
