#include <algorithm>

#include "core/strings.hpp"
#include "input/format.hpp"
#include "input/formats/table_parser.hpp"
#include "input/table.hpp"
#include "text/labels.hpp"

namespace blendspace::input {
namespace {

enum class Mapping { none, same, different, loose };

/// By its last part, so that an IRI, a CURIE and a bare word all count.
Mapping mapping_of(std::string_view predicate) {
  if (predicate.ends_with('>')) predicate.remove_suffix(1);
  const std::string_view name = predicate.substr(predicate.find_last_of(":/#") + 1);
  if (Role{"sameas exactmatch equivalentclass equivalentproperty equivalentto"}.is_named(name))
    return Mapping::same;
  if (Role{"differentfrom disjointwith"}.is_named(name)) return Mapping::different;
  return Role{"closematch broadmatch narrowmatch relatedmatch"}.is_named(name) ? Mapping::loose
                                                                               : Mapping::none;
}

/// Passes on the statements that say whether two things are one.
class MappingSink : public TripleSink {
 public:
  explicit MappingSink(Sink& sink) : sink_(sink) {}

  void assertion(std::string_view start, std::string_view relation, std::string_view end,
                 double weight, std::string_view /*language*/) override {
    const Mapping mapping = mapping_of(relation);
    if (mapping == Mapping::same)
      return sink_.assertion(start, link_kind::stated, end, weight_of_mark(weight));
    if (mapping == Mapping::different && weight > 0)
      return sink_.assertion(start, link_kind::stated, end, -weight);
    sink_.filtered(FilterReason::no_match);
  }
  void filtered(FilterReason why) override { sink_.filtered(why); }

 private:
  Sink& sink_;
};

/// RDF, SSSOM, or any other file of triples.
class MappingParser : public Parser {
 public:
  MappingParser(const Opening& opening, const Format& format) : triples_(format.open(opening)) {
    by_lines = triples_->by_lines;
    preamble = triples_->preamble;
    rules = triples_->rules;
    layout = fmt::format("{}, {}", format.name(), triples_->layout);
  }

  void parse(std::string_view line, Index number, Sink& sink) override {
    MappingSink mappings(sink);
    triples_->parse(line, number, mappings);
  }
  void parse_row(const Frame& frame, Index row, Sink& sink) override {
    MappingSink mappings(sink);
    triples_->parse_row(frame, row, mappings);
  }
  void finish(Share share, Sink& sink) override {
    MappingSink mappings(sink);
    triples_->go_on = go_on;
    triples_->finish(share, mappings);
  }

 private:
  std::unique_ptr<Parser> triples_;
};

enum PairRole : std::size_t { left_role, right_role, pair_weight_role };

/// Whether a file's first row is a header, by its names or by words above marks.
bool heads_pairs(const TextRows& rows) {
  for (std::size_t j = 0; j < rows[0].size() && rows[0].size() > 2; ++j) {
    const std::string& word = rows[0][j];
    const bool is_known =
        pair_schema()[pair_weight_role].is_named(word) || Role{mark_headings}.is_named(word);
    const std::vector<std::string> below = column_below(rows, j);
    // Its marks may be words that are not known, which must not be passed over.
    if (j >= 2 && is_known && !is_mark_or_none(word) && !recurs_below(rows, word)) return true;
    if (!is_mark_or_none(word) && (is_known || j >= 2) && !below.empty() &&
        std::ranges::all_of(below, is_mark_or_none) &&
        (j >= 2 ? is_known || !std::ranges::all_of(below, is_no_mark) : are_marks(below)))
      return true;
    // `match` and `correct` are headings, and marks too. As marks, they do not stand above numbers.
    const auto is_plain = [](const std::string& value) {
      return is_no_mark(value) || NumberStyle::looks_numeric(value) ||
             Role{"true false yes no t f y n"}.is_named(value);
    };
    if (is_known && truth_of_word(word) && !below.empty() && std::ranges::all_of(below, is_plain))
      return true;
  }
  return false;
}

/// Under a header whose names for the two sides are its own, they are the columns that are left.
Table::Layout layout_of_unknown_header(const Head& head, const FirstRows& first) {
  const std::vector<std::string>& header = first.rows[0];
  Table::Layout layout{first.separator, first.line + 1, header};
  std::size_t weights = Table::absent;
  for (std::size_t j = 0; j < header.size(); ++j) {
    const std::vector<std::string> below = column_below(first.rows, j);
    if (header[j].empty()) continue;
    const bool holds_marks = std::ranges::all_of(below, is_mark_or_none);
    if (pair_schema()[pair_weight_role].is_named(header[j]) && holds_marks) {
      weights = std::min(weights, j);
    } else if (VerdictField(header[j], below, false, false).use() == VerdictField::Use::none &&
               (layout.positions.size() < 2 || (header.size() > 3 && !are_yes_and_no(below))) &&
               !Role{"note notes comment comments"}.is_named(header[j])) {
      layout.positions.push_back(j);
    }
  }
  if (layout.positions.size() != 2)
    fail("{}:{}: cannot tell which columns of '{}' are linked; head those two 'left' and 'right'",
         head.path, first.line + 1, text::excerpt(join(header, ", ")));
  layout.positions.push_back(weights);
  return layout;
}

Table pair_table(const Opening& opening) {
  const FirstRows first(opening.head);
  const bool has_header = Table::has_header_for(opening.head, pair_schema());
  // A list that was printed without a header may go on after its confidence, with clusters and ids.
  const auto is_printed = [](const std::vector<std::string>& row) {
    const std::optional<double> confidence = row.size() > 4 ? parse_number(row[2]) : std::nullopt;
    return confidence > 0 && confidence <= 1 && row.size() < 7;
  };
  if (!has_header && !first.rows.empty() && std::ranges::all_of(first.rows, is_printed) &&
      std::ranges::any_of(first.rows,
                          [](const auto& row) { return !are_yes_and_no(std::span(row).last(1)); }))
    return {opening.head, pair_schema(), {"1", "2", "3"}, false};
  if (has_header || first.rows.empty() || opening.has_header() == false || !heads_pairs(first.rows))
    return {opening.head, pair_schema(), {}, has_header};
  return {pair_schema(), layout_of_unknown_header(opening.head, first)};
}

/// TextRows of two labels, and perhaps a mark or a weight.
class PairParser : public TableParser {
 public:
  explicit PairParser(const Opening& opening)
      : TableParser(opening, pair_table(opening), model::Content::assertions) {
    find_marks(opening.head);
    layout = table.describe(opening.head);
    header = Header::not_applicable;
  }

  void parse(std::string_view line, Index /*number*/, Sink& sink) override {
    if (table.parse(line)) {
      ends_in_separator_ =
          table.separator() != ' ' && line[line.find_last_not_of(" \"")] == table.separator();
      read_row(sink);
    } else if (table.could_be_row(line)) {
      parse_commented(line, sink);
    }
  }

 private:
  void read_row(Sink& sink) override {
    RowVerdict verdict;
    for (const auto& [position, field] : negations_) field.read(table.field_at(position), verdict);
    const std::optional<double> weight = read_mark(table.field(pair_weight_role), numbers_);
    const std::string_view marked =
        marks_ != Table::absent ? table.field_at(marks_) : table.field(pair_weight_role);
    const std::optional<double> mark = read_mark(marked, numbers_);
    const auto give = [&](std::string_view kind, double value) {
      sink.assertion(table.field(left_role), kind, table.field(right_role), value);
    };
    if (verdict.is_negated) return give(link_kind::negated, -1);
    if (mark)
      return give(link_kind::marked,
                  mark > 0 && weight > 0 ? weight.value() : weight_of_mark(mark.value()));
    if (!marked.empty()) return sink.filtered(FilterReason::unmarked);
    if (weight <= 0 && weight) return give(link_kind::negated, weight_of_mark(weight.value()));
    const bool is_bare = table.header().empty() && !ends_in_separator_ && table.width() < 3;
    give(is_bare ? link_kind::bare : link_kind::blank, weight.value_or(1));
  }

  void find_marks(const Head& head) {
    const std::vector<std::vector<std::string>> columns = table.first_columns(head);
    const std::vector<std::string>& headings = table.header();
    std::size_t unnamed = Table::absent;
    for (std::size_t j = 0; j < std::max(columns.size(), headings.size()); ++j) {
      const std::vector<std::string> sample = j < columns.size() ? columns[j] : decltype(sample)();
      if (j == table.position(left_role) || j == table.position(right_role)) continue;
      if (j == table.position(pair_weight_role) || headings.size() == 3)
        for (const std::string& value : sample) numbers_.observe(value);
      if (table.reads(j) || j >= headings.size() || headings[j].empty()) continue;
      const VerdictField field(headings[j], sample, false, false);
      if (field.use() == VerdictField::Use::mark) {
        marks_ = std::min(marks_, j);
      } else if (field.use() != VerdictField::Use::none) {
        negations_.emplace_back(j, field);
        table.add_role({field.use_name(), false}, j);
      } else if (are_yes_and_no(sample) || Role{"match truth"}.is_named(headings[j]) ||
                 (headings.size() == 3 && Role{mark_headings}.is_named(headings[j])) ||
                 (headings.size() == 3 && std::ranges::all_of(sample, is_mark_or_none))) {
        unnamed = std::min(unnamed, j);
      }
    }
    if (marks_ == Table::absent) marks_ = unnamed;
    if (marks_ != Table::absent) table.add_role({"mark", false}, marks_);
  }

  /// A label that starts with `# ` may have been written without quotes.
  void parse_commented(std::string_view line, Sink& sink) {
    FieldSplitter splitter(table.separator());
    const std::vector<std::string> fields = fields_or_none(splitter, line);
    if (!table.header().empty() || fields.size() < 2 || fields[1].empty() || !text::is_utf8(line))
      return;
    if (const std::optional<double> weight = fields.size() > 2 ? parse_number(fields[2]) : 1)
      sink.assertion(fields[0], link_kind::commented, fields[1], weight_of_mark(weight.value()));
  }

  bool ends_in_separator_ = false;
  NumberStyle numbers_;
  std::size_t marks_ = Table::absent;
  std::vector<std::pair<std::size_t, VerdictField>> negations_;
};

bool has_mapping_rows(const Head& head) {
  const auto is_mapping = [](const std::vector<std::string>& row) {
    for (std::size_t j = 1; j + 1 < row.size(); ++j) {
      if (mapping_of(row[j]) != Mapping::none && !is_mark_or_none(row[j + 1])) return true;
    }
    return row.size() > 2 && mapping_of(row.back()) != Mapping::none;
  };
  return Table::has_header_for(
             head, {{"subjectid subject"}, {"predicateid predicate"}, {"objectid object"}}) ||
         std::ranges::any_of(FirstRows(head).rows, is_mapping);
}

/// Null for a table of pairs.
const Format* format_of_mappings(const Opening& opening) {
  using namespace formats;
  for (const Format* format : {&rdf_xml, &sparql_json, &json_lines, &turtle, &ntriples}) {
    if (format->recognises(opening)) return format;
  }
  return has_mapping_rows(opening.head) ? &triples : nullptr;
}

std::unique_ptr<Parser> open_links(const Opening& opening) {
  refuse_foreign_format(opening.head);
  if (const Format* format = format_of_mappings(opening))
    return std::make_unique<MappingParser>(opening, *format);
  return std::make_unique<PairParser>(opening);
}

}  // namespace

bool states_mappings(const Head& head) {
  const recipe::Reading reading;
  const Format* format = format_of_mappings({head, reading});
  return format != nullptr && format != &formats::json_lines;
}

std::map<std::string, std::string, std::less<>> curie_map(const Head& head) {
  const auto unquoted = [](std::string_view text) {
    text = trimmed(text);
    const bool is_in_quotes = text.size() > 1 && (text.front() == '"' || text.front() == '\'');
    return std::string(is_in_quotes ? text.substr(1, text.size() - 2) : text);
  };
  std::map<std::string, std::string, std::less<>> prefixes;
  std::size_t map_indent = std::string::npos;
  for (const std::string_view line : head.lines) {
    if (!line.starts_with('#')) break;
    const std::size_t indent = line.find_first_not_of("# ");
    const std::size_t colon = line.find(':');
    if (colon == std::string_view::npos) continue;
    const std::string key = unquoted(line.substr(indent, colon - indent));
    if (indent > map_indent) {
      prefixes[key] = unquoted(line.substr(colon + 1));
    } else {
      map_indent = key == "curie_map" ? indent : std::string::npos;
    }
  }
  return prefixes;
}

const Format formats::links{"links", nullptr, open_links};

}  // namespace blendspace::input
