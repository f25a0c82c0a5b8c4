#include "input/table.hpp"

#include <algorithm>

#include "core/strings.hpp"
#include "text/labels.hpp"

namespace blendspace::input {
namespace {

constexpr std::size_t absent = Table::absent;
/// A header is looked for this far down, below titles and notes.
constexpr std::size_t most_title_lines = 30;

std::string plain_heading(std::string_view heading) {
  std::string plain = lower_ascii(heading);
  std::erase_if(
      plain, [](char c) { return std::string_view(" _-#?:").find(c) != std::string_view::npos; });
  return plain;
}

/// How many lines a header is looked for in. Comments are not counted.
std::size_t lines_to_search(const Head& head) {
  if (head.frame != nullptr) return head.frame->headings.empty() ? 0 : 1;
  std::size_t end = 0;
  for (std::size_t titles = 0; end < head.lines.size() && titles < most_title_lines; ++end)
    titles += Head::is_remark(head.lines[end]) ? 0 : 1;
  return end;
}

std::size_t required_count(const Schema& schema) {
  return std::ranges::count(schema, true, &Role::required);
}

/// For each role, the heading that names it best.
std::vector<std::size_t> match_roles(const Schema& schema, std::vector<std::string> unclaimed) {
  constexpr std::string_view taken = "\t";
  std::vector<std::size_t> positions;
  for (const Role& role : schema) {
    const std::size_t best = role.column_in(unclaimed).value_or(absent);
    if (best != absent) unclaimed[best] = taken;
    positions.push_back(best);
  }
  return positions;
}

std::size_t required_found(const Schema& schema, const std::vector<std::size_t>& positions) {
  std::size_t found = 0;
  for (std::size_t r = 0; r < schema.size(); ++r)
    found += schema[r].required && positions[r] != absent ? 1 : 0;
  return found;
}

char separator_for(const Head& head, const Schema& schema) {
  const char separator = guess_separator(head, std::max<std::size_t>(2, required_count(schema)));
  return separator != 0 ? separator : separator_or_space(head);
}

std::string role_names(const Schema& schema) {
  std::string text;
  for (const Role& role : schema)
    text += fmt::format(fmt::runtime(text.empty()    ? "{}"
                                     : role.required ? ", {}"
                                                     : "[, {}]"),
                        role.name());
  return text;
}

}  // namespace

bool is_comment(std::string_view line) {
  return line == "#" || line.starts_with("# ") || line.starts_with("##");
}

std::size_t Role::rank_of(std::string_view heading) const {
  constexpr std::size_t longest_heading = 64;
  if (heading.size() > longest_heading) return absent;
  return fmt::format(" {} ", names).find(" " + plain_heading(heading) + " ");
}

std::optional<std::size_t> Role::column_in(std::span<const std::string> headings) const {
  const auto best = std::ranges::min_element(
      headings, {}, [&](const std::string& heading) { return rank_of(heading); });
  if (best == headings.end() || !is_named(*best)) return std::nullopt;
  return best - headings.begin();
}

std::optional<std::vector<std::size_t>> columns_named(const Schema& schema,
                                                      const std::vector<std::string>& headings) {
  std::vector<std::size_t> positions = match_roles(schema, headings);
  const std::size_t found = required_found(schema, positions);
  if (found == required_count(schema)) return positions;
  std::vector<std::size_t> unnamed;
  for (std::size_t j = 0; j < headings.size(); ++j) {
    if (std::ranges::count(positions, j) == 0) unnamed.push_back(j);
  }
  if (found < 2 || found + 1 < required_count(schema) || unnamed.size() != 1) return std::nullopt;
  *std::ranges::find(positions, absent) = unnamed.front();
  return positions;
}

std::vector<std::string> fields_or_none(FieldSplitter& splitter, const Head& head,
                                        std::size_t line) {
  if (head.frame == nullptr) return fields_or_none(splitter, head.lines[line]);
  if (head.frame->headings.empty()) return head.frame->head[line];
  return line == 0 ? head.frame->headings : head.frame->head[line - 1];
}

std::vector<std::string> fields_or_none(FieldSplitter& splitter, std::string_view line) {
  try {
    const std::vector<std::string_view>& fields = splitter.split(line);
    if (line.starts_with('#') && fields.size() < 2) return {};
    return {fields.begin(), fields.end()};
  } catch (const BadLine&) {
    return {};
  }
}

bool Table::has_header_for(const Head& head, const Schema& schema) {
  FieldSplitter splitter(separator_for(head, schema));
  for (std::size_t i = 0, end = lines_to_search(head); i < end; ++i) {
    if (required_found(schema, match_roles(schema, fields_or_none(splitter, head, i))) ==
        required_count(schema))
      return true;
  }
  return false;
}

bool Table::find_header(const Head& head, const std::vector<std::string>& columns) {
  std::size_t full_rows = 0;
  for (std::size_t i = 0, end = lines_to_search(head); i < end; ++i) {
    const std::vector<std::string> headings = fields_or_none(splitter_, head, i);
    std::vector<std::size_t> positions = match_roles(schema_, headings);
    if (!columns.empty()) positions.assign(schema_.size(), absent);
    for (std::size_t r = 0; r < std::min(columns.size(), schema_.size()); ++r) {
      const auto found = std::ranges::find(headings, plain_heading(columns[r]), plain_heading);
      if (found != headings.end() && !parse_integer(columns[r]))
        positions[r] = found - headings.begin();
    }
    const bool all_named =
        columns.empty() ||
        static_cast<std::size_t>(std::ranges::count(positions, absent)) + columns.size() ==
            schema_.size();
    const bool has_number =
        head.frame == nullptr && std::ranges::any_of(headings, NumberStyle::looks_numeric);
    if (required_found(schema_, positions) == required_count(schema_) && all_named && !has_number) {
      positions_ = positions;
      header_ = headings;
      preamble_ = static_cast<Index>(i) + 1;
      most_fields_ = headings.size();
      return true;
    }
    // Below a row of data, what looks like a header is data too.
    const auto filled = static_cast<std::size_t>(
        std::ranges::count_if(headings, [](const auto& h) { return !h.empty(); }));
    if (filled >= std::max<std::size_t>(2, required_count(schema_)) &&
        !head.lines[i].starts_with('#') && ++full_rows > (splitter_.is_csv() ? 1 : 0))
      break;
  }
  return false;
}

void Table::place_without_header(const Head& head, const std::vector<std::string>& columns) {
  most_fields_ = columns.empty() ? schema_.size() : absent;
  positions_.assign(schema_.size(), absent);
  const bool by_position = std::ranges::all_of(
      columns, [](const std::string& column) { return parse_integer(column) > 0; });
  for (std::size_t r = 0; r < schema_.size() && by_position; ++r) {
    positions_[r] = columns.empty()      ? r
                    : r < columns.size() ? *parse_integer(columns[r]) - 1
                                         : absent;
  }
  if (!by_position) positions_ = match_roles(schema_, columns);
  if (required_found(schema_, positions_) == required_count(schema_)) return;
  fail(
      "{}: --columns {} does not fit the file, which starts with '{}'; give the header's names or "
      "the positions of {}",
      head.path, join(columns, ","), text::excerpt(head.first_content()), role_names(schema_));
}

/// A first row is a header with names of its own if it has words where all others have numbers, or
/// if it names most roles and just where they would be anyway.
void Table::find_unknown_header(const Head& head) {
  std::vector<std::vector<std::string>> rows;
  std::size_t first_line = 0;
  for (std::size_t i = 0; i < head.lines.size() && rows.size() < most_title_lines; ++i) {
    std::vector<std::string> fields = fields_or_none(splitter_, head.lines[i]);
    if (fields.empty() || head.lines[i].starts_with('#')) continue;
    if (rows.empty()) first_line = i;
    rows.push_back(std::move(fields));
  }
  if (rows.size() < 2) return;
  const std::vector<std::string>& first = rows.front();
  const std::vector<std::size_t> named = match_roles(schema_, first);
  std::size_t in_place = 0;
  std::size_t recognised = 0;
  for (std::size_t r = 0; r < schema_.size(); ++r) {
    const std::size_t at = positions_[r];
    if (at < first.size() && schema_[r].numeric && NumberStyle::looks_numeric(first[at])) return;
    if (named[r] == absent || first[named[r]].size() < 3) continue;
    const bool over_numbers = schema_[r].numeric && named[r] == at;
    in_place += named[r] != at ? 0 : over_numbers ? 2 : 1;
    recognised += over_numbers ? 2 : 1;
  }
  // Words such as "head" and "tail" are concepts too, but data repeats its relations.
  const auto repeats = [&](const auto& row) {
    return row.size() > 1 && first.size() > 1 && row[1] == first[1];
  };
  if (recognised < 2 || std::any_of(rows.begin() + 1, rows.end(), repeats)) return;
  const bool middle_is_named = std::ranges::count(named, 1) > 0;
  if (recognised == 2 && in_place < 2 && !middle_is_named) return;
  if (in_place < recognised) {
    fail(
        "{}:{}: '{}' looks like a header, but not all of its names are known; name the columns for "
        "{} with --columns, and say what the row is with --first-row. If no column is a relation, "
        "add --format edges",
        head.path, first_line + 1, text::excerpt(head.lines[first_line]), role_names(schema_));
  }
  if (!middle_is_named &&
      (first.size() <= required_count(schema_) && !schema_[first.size() - 1].numeric))
    return;
  header_ = first;
  preamble_ = static_cast<Index>(first_line) + 1;
}

void Table::take_first_row_as_header(const Head& head) {
  for (std::size_t i = 0; i < head.lines.size() && header_.empty(); ++i) {
    std::vector<std::string> fields = fields_or_none(splitter_, head, i);
    if (fields.size() < required_count(schema_) || head.lines[i].starts_with("# ")) continue;
    header_ = std::move(fields);
    preamble_ = static_cast<Index>(i) + 1;
  }
}

void Table::find_columns(const Head& head, const std::vector<std::string>& columns,
                         std::optional<bool> has_header) {
  if (has_header != false && find_header(head, columns)) return;
  const bool skips_header = has_header != false && !columns.empty() && find_header(head, {});
  place_without_header(head, columns);
  if (!skips_header && !has_header) find_unknown_header(head);
  if (!skips_header && has_header == true) take_first_row_as_header(head);
  if (head.frame != nullptr && columns.empty())
    positions_ = columns_named(schema_, header_).value_or(positions_);
}

Table::Table(const Head& head, Schema schema, const std::vector<std::string>& columns,
             std::optional<bool> has_header)
    : schema_(std::move(schema)), splitter_(separator_for(head, schema_)) {
  find_columns(head, columns, head.frame != nullptr ? !head.frame->headings.empty() : has_header);
  if (preamble_ == 0 && !head.lines.empty() && lower_ascii(head.lines[0]).starts_with("sep="))
    preamble_ = 1;
  for (std::size_t r = 0; r < schema_.size(); ++r) {
    if (schema_[r].required) least_fields_ = std::max(least_fields_, positions_[r] + 1);
    if (head.frame != nullptr && columns.empty() && positions_[r] < header_.size() &&
        schema_[r].is_named(header_[positions_[r]]) &&
        std::ranges::count(header_, header_[positions_[r]]) > 1)
      fail("{} has two columns named '{}'; rename or drop one", head.path, header_[positions_[r]]);
  }
  for (std::size_t i = preamble_; i < head.lines.size(); ++i) {
    const std::vector<std::string> fields = fields_or_none(splitter_, head, i);
    if (!head.lines[i].starts_with('#')) widest_row_ = std::max(widest_row_, fields.size());
    for (std::size_t r = 0; r < schema_.size(); ++r) {
      if (schema_[r].numeric && positions_[r] < fields.size())
        numbers_.observe(fields[positions_[r]]);
    }
  }
}

Table::Table(Schema schema, Layout layout)
    : schema_(std::move(schema)),
      splitter_(layout.separator),
      positions_(std::move(layout.positions)),
      header_(std::move(layout.header)),
      most_fields_(std::max(header_.size(), layout.width)),
      preamble_(layout.preamble),
      widest_row_(layout.width) {
  for (std::size_t r = 0; r < schema_.size(); ++r) {
    if (positions_[r] == absent) continue;
    if (schema_[r].required) least_fields_ = std::max(least_fields_, positions_[r] + 1);
    most_fields_ = std::max(most_fields_, positions_[r] + 1);
  }
}

bool Table::has_usual_order() const {
  for (std::size_t r = 0; r < schema_.size(); ++r) {
    if (schema_[r].required ? positions_[r] != r : positions_[r] != r && positions_[r] != absent)
      return false;
  }
  return true;
}

std::size_t Table::add_role(const Role& role) {
  const std::size_t position = match_roles({role}, header_).front();
  return add_role(role, reads(position) ? absent : position);
}

std::size_t Table::add_role(const Role& role, std::size_t position) {
  positions_.push_back(position);
  schema_.push_back(role);
  return schema_.size() - 1;
}

bool Table::reads(std::size_t position) const {
  return std::ranges::count(positions_, position) > 0;
}

std::vector<std::vector<std::string>> Table::first_columns(const Head& head) const {
  FieldSplitter splitter = splitter_;
  std::vector<std::vector<std::string>> columns;
  for (std::size_t i = preamble_; i < head.lines.size(); ++i) {
    std::vector<std::string> fields = fields_or_none(splitter, head, i);
    if (is_comment(head.lines[i]) || fields.size() < least_fields_ || fields == header_) continue;
    columns.resize(std::max(columns.size(), std::min(fields.size(), most_fields_)));
    for (std::size_t j = 0; j < std::min(fields.size(), columns.size()); ++j)
      columns[j].push_back(std::move(fields[j]));
  }
  return columns;
}

std::string Table::describe(const Head& head) const {
  std::vector<std::string> used;
  std::vector<std::string> unused;
  constexpr std::size_t most_named = 12;
  for (std::size_t j = 0; j < std::max(header_.size(), std::min(widest_row_, most_fields_)); ++j) {
    const std::string column = j < header_.size() && !header_[j].empty()
                                   ? fmt::format("'{}'", text::excerpt(header_[j]))
                                   : fmt::format("column {}", j + 1);
    const auto role = std::ranges::find(positions_, j);
    if (role != positions_.end()) {
      used.push_back(fmt::format("{} is {}", schema_[role - positions_.begin()].name(), column));
    } else if (unused.size() <= most_named) {
      unused.push_back(unused.size() < most_named ? column : "...");
    }
  }
  return fmt::format("{}{}{}", describe_lines(head, separator(), header_.empty() ? 0 : preamble_),
                     join(used, ", "), unused.empty() ? "" : "; not read: " + join(unused, ", "));
}

bool Table::could_be_row(std::string_view line) {
  if (!line.starts_with('#') || separator() == ' ') return false;
  const std::size_t count = fields_or_none(splitter_, line).size();
  return count >= least_fields_ && count <= most_fields_;
}

void Table::refuse_width() const {
  if (frame_ != nullptr)
    fail("{} has {} columns, but a row has {}; give its columns those names", frame_->path(),
         width(), role_names(schema_));
  fail<BadLine>(
      "found {} field{} between {}, but a row has {}; correct the line, or say which columns to "
      "read with --columns or --format",
      fields_->size(), fields_->size() == 1 ? "" : "s", separator_name(separator()),
      header_.empty() ? role_names(schema_) : text::excerpt(join(header_, ", ")));
}

bool Table::parse(std::string_view line) {
  if (is_comment(line)) return false;
  // A label may start with # too, as a hashtag does, but then its line has the table's fields.
  const bool marked = line.starts_with('#');
  fields_ = &splitter_.split(line);
  const std::size_t count = fields_->size();
  if (count < least_fields_ || count > most_fields_) {
    if (count == 0 || marked) return false;
    const auto written =
        static_cast<std::size_t>(std::ranges::count(line, splitter_.separator())) + 1;
    if (count > most_fields_ || written < least_fields_) refuse_width();
  }
  return header_.empty() || !std::ranges::equal(*fields_, header_);
}

bool Table::take(const Frame& frame, Index row) {
  frame_ = &frame;
  row_ = row;
  digits_.resize(frame.columns.size());
  if (width() < least_fields_ || width() > most_fields_) refuse_width();
  for (std::size_t r = 0; r < schema_.size(); ++r) {
    if (schema_[r].required && !schema_[r].numeric && positions_[r] < width())
      frame.require_exact(row, positions_[r]);
  }
  // Files that were read without their headers and then joined leave those among the rows.
  bool is_header = width() == header_.size() && schema_.size() > 1 && positions_[1] < width() &&
                   schema_[1].is_named(header_[positions_[1]]);
  for (std::size_t j = 0; is_header && j < width(); ++j) is_header = field_at(j) == header_[j];
  return !is_header;
}

double Table::number(std::size_t role, double otherwise) const {
  if (frame_ != nullptr && positions_[role] < width())
    return frame_->number(row_, positions_[role]);
  return field(role).empty() ? otherwise : numbers_.parse(field(role));
}

void Table::for_each_row(const std::string& path, const std::function<void(Index)>& visit) {
  const auto checked_visit = [&](Index number) {
    for (std::size_t j = 0; j < width(); ++j) {
      if (!text::is_utf8(field_at(j)))
        throw BadLine("the line is not valid UTF-8; save the file as UTF-8");
    }
    visit(number);
  };
  const auto visit_line = [&](std::string_view line, Index number) {
    if (number > preamble_ && parse(line)) checked_visit(number);
  };
  const Frame* frame = frame_at(path);
  if (frame == nullptr) return for_each_line(path, visit_line, line_rules());
  frame->for_each_row([&](Index row) {
    if (take(*frame, row)) checked_visit(row + 1);
  });
}

void for_each_row(const std::string& path, const Schema& schema,
                  const std::function<void(const Table&)>& visit) {
  Table table(Head(path), schema);
  table.for_each_row(path, [&](Index /*number*/) { visit(table); });
}

}  // namespace blendspace::input
