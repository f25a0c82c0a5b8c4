#include "input/sheet.hpp"

#include <nlohmann/json.hpp>

#include <functional>

#include "core/strings.hpp"

namespace blendspace::input {
namespace {

constexpr Role rating_role{"rating weight value w strength count frequency"};

std::size_t count_keys(const Schema& schema) {
  return std::ranges::count_if(schema, &Role::required);
}

void read_table(const Head& head, const Schema& schema, Sheet& sheet) {
  const std::size_t keys = count_keys(schema);
  const Table probe(head, schema);
  std::vector<std::string> columns;
  for (std::size_t role = 0; role < keys; ++role)
    columns.push_back(std::to_string(probe.position(role) + 1));
  // With its columns given, a table takes rows of any width.
  Table table(head, schema, columns, !probe.header().empty());
  const auto without_keys = [&](std::vector<std::string> fields) {
    for (std::size_t column = fields.size(); column-- > 0;) {
      if (std::ranges::count(columns, std::to_string(column + 1)) > 0)
        fields.erase(fields.begin() + static_cast<std::ptrdiff_t>(column));
    }
    return fields;
  };
  sheet.headings = without_keys(probe.header());
  table.for_each_row(head.path, [&](Index number) {
    // --explain prints a row's reasons below it, indented.
    if (table.header().empty() && table.field(0).empty() && !sheet.rows.empty()) return;
    std::vector<std::string> fields(table.width());
    for (std::size_t j = 0; j < fields.size(); ++j) fields[j] = table.field_at(j);
    Sheet::Row& row = sheet.rows.emplace_back(Sheet::Row{{}, number, without_keys(fields)});
    for (std::size_t role = 0; role < keys; ++role) row.keys.emplace_back(table.field(role));
    sheet.headings.resize(std::max(sheet.headings.size(), row.fields.size()));
  });
}

void add_object(const nlohmann::json& object, Index number, const Schema& schema, Sheet& sheet) {
  if (!object.is_object()) throw BadLine("expected a JSON object; correct the line");
  std::vector<std::string> names;
  std::vector<std::string> values;
  for (const auto& [key, value] : object.items()) {
    names.push_back(key);
    values.push_back(value.is_string() ? value.get<std::string>() : value.dump());
  }
  Sheet::Row& row = sheet.rows.emplace_back(Sheet::Row{{}, number});
  for (const Role& role : std::span(schema).first(count_keys(schema))) {
    const auto column = role.column_in(names);
    if (!column) fail<BadLine>("expected the key '{}'; correct the line", role.name());
    names[*column].clear();
    row.keys.push_back(values[*column]);
  }
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (names[i].empty()) continue;
    const std::size_t column = std::ranges::find(sheet.headings, names[i]) - sheet.headings.begin();
    if (column == sheet.headings.size()) sheet.headings.push_back(names[i]);
    row.fields.resize(sheet.headings.size());
    row.fields[column] = values[i];
  }
}

void read_json_lines(const Schema& schema, Sheet& sheet) {
  for_each_line(sheet.path, [&](std::string_view line, Index number) {
    if (trimmed(line).empty()) return;
    const auto value = nlohmann::json::parse(line, nullptr, false);
    if (!value.is_object() || !value.contains("results"))
      return add_object(value, number, schema, sheet);
    for (const auto& result : value["results"]) add_object(result, number, schema, sheet);
  });
}

bool has_decimals(std::string_view text) {
  return NumberStyle::looks_numeric(text) && !parse_integer(text);
}

}  // namespace

Sheet::Sheet(const std::string& its_path, const Schema& schema) : path(its_path) {
  const Head head(path);
  if (head.first_content().starts_with("{\"") || head.extension == ".jsonl") {
    read_json_lines(schema, *this);
  } else {
    read_table(head, schema, *this);
  }
}

std::vector<std::size_t> Sheet::columns_like_marks(std::size_t printed) const {
  std::vector<std::size_t> found;
  // A slip in a column of marks must get its own message, and not hide the column.
  std::vector<std::size_t> mostly_so;
  for (std::size_t column = printed; column < headings.size(); ++column) {
    Index marks = 0;
    Index yes_or_no = 0;
    Index others = 0;
    for (const Row& row : rows) {
      const std::string_view text = field(row, column);
      if (is_no_mark(text)) continue;
      ++(is_mark_or_none(text) && !has_decimals(text) ? marks : others);
      yes_or_no += truth_of_word(text) || text == "0" || text == "1" ? 1 : 0;
    }
    if (printed_role.is_named(headings[column]) || marks == 0) continue;
    if (others == 0) found.push_back(column);
    if (2 * yes_or_no >= marks + others) mostly_so.push_back(column);
  }
  return found.size() != 1 && !mostly_so.empty() ? mostly_so : found;
}

std::size_t Sheet::column_of_marks() const {
  if (headings.empty())
    fail(
        "{} has no marks, so all its assertions have the same value; add a fourth column with 1 "
        "for true and 0 for false, and give false ones too",
        path);
  for (const Role& role : {Role{mark_headings}, rating_role}) {
    if (const auto column = column_of(role)) return *column;
  }
  if (headings.size() == 1 && !column_of({"negated"})) return 0;
  // In a list that was printed without a header, the score comes first, and `known` may follow.
  const bool has_score = headings.front().empty() && has_any(0, has_decimals);
  const bool has_known = has_score && !has_any(1, [](std::string_view text) {
                           return lower_ascii(text) != "true" && lower_ascii(text) != "false";
                         });
  const std::vector<std::size_t> found = columns_like_marks(has_known ? 2 : has_score ? 1 : 0);
  if (found.size() != 1 || found.front() == column_of({"negated"}))
    fail(
        "cannot tell which column of {} has the marks; give it a header with start, relation, end "
        "and label, and put 1 for true or 0 for false under label",
        path);
  return found.front();
}

}  // namespace blendspace::input
