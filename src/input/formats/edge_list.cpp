#include <algorithm>
#include <set>

#include "core/strings.hpp"
#include "input/formats/rdf.hpp"
#include "input/formats/table_parser.hpp"
#include "text/labels.hpp"

namespace blendspace::input {
namespace {

bool is_fraction(const std::string& value) {
  return NumberStyle::looks_numeric(value) && !parse_integer(value);
}

/// `17`, `n4` or `9606.ENSP01`, as no prose has them in every word.
bool is_id_like(const std::string& word) {
  return word.find_first_of("0123456789_") != std::string::npos &&
         word.find(' ') == std::string::npos;
}

bool has_ids(const std::vector<std::string>& row) {
  return is_id_like(row[0]) && is_id_like(row[1]);
}

/// The first rows, with NetworkX's dictionaries as plain weights.
struct EdgeRows : FirstRows {
  explicit EdgeRows(const Head& head) : FirstRows(shortened(head)) {
    std::string unused;
    has_dictionaries = without_dictionary(head.first_content(), unused) != head.first_content();
  }
  static Head shortened(Head head) {
    for (std::string& each : head.lines) {
      std::string plain;
      each = std::string(without_dictionary(each, plain));
    }
    return head;
  }
  bool has_dictionaries;
};

/// `protein1` and `protein2`, or `Gene A` and `Gene B`. Labels may look so too.
bool are_twin_headings(const TextRows& rows, std::size_t j) {
  const std::string a = lower_ascii(rows[0][j]);
  const std::string b = lower_ascii(rows[0][j + 1]);
  if (a.size() < 2 || a.size() != b.size() || !b.starts_with(a.substr(0, a.size() - 1)))
    return false;
  if (!(a.back() == '1' && b.back() == '2') && !(a.back() == 'a' && b.back() == 'b')) return false;
  if (rows[0].size() > 2)
    return std::ranges::none_of(rows[0], NumberStyle::looks_numeric) &&
           !is_mark_or_none(rows[0].back());
  const Role stems{"node id protein gene entity concept item word vertex user"};
  const auto is_twin = [&](const std::string& label) {
    return lower_ascii(label).starts_with(a.substr(0, a.size() - 1));
  };
  return stems.is_named(a.substr(0, a.size() - 1)) &&
         std::ranges::none_of(column_below(rows, j), is_twin);
}

/// The columns of the two ends, if the first row is a header that names them.
std::optional<std::pair<std::size_t, std::size_t>> named_ends(const Head& head,
                                                              const TextRows& rows) {
  const std::vector<std::string>& header = rows[0];
  if (header.size() == 2 && names_variables(header)) return std::pair(0, 1);
  std::optional<std::pair<std::size_t, std::size_t>> ends;
  const auto start = edge_schema()[edge_start].column_in(header);
  const auto end = edge_schema()[edge_end].column_in(header);
  if (start && end) ends = std::pair(start.value(), end.value());
  for (std::size_t j = 0; j + 1 < header.size() && !ends; ++j) {
    if (are_twin_headings(rows, j)) ends = std::pair(j, j + 1);
  }
  if (head.frame != nullptr) return head.frame->headings.empty() ? std::nullopt : ends;
  if (!ends || recurs_below(rows, header[ends.value().first]) ||
      recurs_below(rows, header[ends.value().second]) ||
      std::ranges::any_of(header, NumberStyle::looks_numeric))
    return std::nullopt;
  return ends;
}

/// Whether a column beside the ends is known to be no relation.
bool is_no_relation(const TextRows& rows, std::size_t j) {
  const std::string& heading = rows[0][j];
  const std::vector<std::string> below = column_below(rows, j);
  const Role harmless{"id key index edgeid time timestamp timeset date year"};
  if (heading.empty() || harmless.is_named(heading)) return true;
  if (lower_ascii(heading) == "label")
    return are_yes_and_no(below) || std::ranges::all_of(below, &std::string::empty);
  if (triple_schema()[1].is_named(heading)) return false;
  if (std::ranges::count(rows[0], "combined_score") > 0) return true;
  return std::ranges::all_of(below, is_mark_or_none) &&
         (edge_schema()[edge_weight].is_named(heading) || std::ranges::any_of(below, is_fraction) ||
          VerdictField(heading, below, false, false).use() != VerdictField::Use::none);
}

bool is_edge_header(const Opening& opening, const FirstRows& first) {
  const TextRows& rows = first.rows;
  if (!opening.reading.columns.empty() || opening.has_header() == false || rows.empty())
    return false;
  const auto ends = named_ends(opening.head, rows);
  const auto is_wider = [&](const auto& row) { return row.size() > rows[0].size(); };
  if (!ends || (first.separator == ' ' && (rows.size() < 2 || std::ranges::any_of(rows, is_wider))))
    return false;
  const auto [start, end] = ends.value();
  // What stands between the ends in a file is a relation.
  if (opening.head.frame == nullptr && std::max(start, end) - std::min(start, end) > 1)
    return false;
  for (std::size_t j = 0; j < rows[0].size(); ++j) {
    if (j != start && j != end && !is_no_relation(rows, j)) return false;
  }
  return true;
}

/// Whether the second column has nodes of the first, as no column of relations would.
bool shares_nodes(std::span<const std::vector<std::string>> rows) {
  std::set<std::string_view> starts;
  for (const auto& row : rows) starts.insert(row[0]);
  return std::ranges::any_of(rows, [&](const auto& row) { return starts.contains(row[1]); });
}

/// A header of names that are not known, above ids or weights.
bool has_own_header(const TextRows& rows) {
  if (rows.size() < 2 || recurs_below(rows, rows[0][0]) || recurs_below(rows, rows[0][1]))
    return false;
  if (rows[0].size() > 2)
    return !is_mark_or_none(rows[0][2]) &&
           std::ranges::all_of(column_below(rows, 2), is_mark_or_none);
  return !is_id_like(rows[0][0]) && !is_id_like(rows[0][1]) &&
         std::all_of(rows.begin() + 1, rows.end(), has_ids);
}

/// KONECT starts a file with `% sym`, `% asym` or `% bip`, and may end each row in a time.
bool is_konect(const Head& head) {
  const std::vector<std::string_view> words = words_of(head.first_content());
  return words.size() > 1 && words[0] == "%" && Role{"sym asym bip"}.is_named(words[1]);
}

bool is_edge_list(const Opening& opening) {
  const Head& head = opening.head;
  const EdgeRows first(head);
  if (is_edge_header(opening, first)) return true;
  if (!opening.reading.columns.empty() || first.rows.empty()) return false;
  const auto is_snap_header = [](const std::string& line) {
    return line.starts_with("# FromNodeId");
  };
  if (head.has_extension(".edges .edgelist .ncol") || first.has_dictionaries || is_konect(head) ||
      std::ranges::any_of(head.lines, is_snap_header))
    return true;
  const std::span rows =
      std::span(first.rows)
          .subspan(opening.has_header().value_or(has_own_header(first.rows)) ? 1 : 0);
  if (rows.empty() || first.others > 0 || Table::has_header_for(head, triple_schema()))
    return false;
  if (std::ranges::all_of(first.rows, [](const auto& row) { return row.size() == 2; })) {
    constexpr std::size_t telling_edges = 3;
    return first.separator == '\t' || head.extension == ".csv" ||
           (rows.size() >= telling_edges &&
            (!formats::lines.recognises(opening) || std::ranges::all_of(rows, has_ids)));
  }
  const auto is_weighted = [](const auto& row) {
    return row.size() == 3 && (NumberStyle::looks_numeric(row[2]) || truth_of_word(row[2]));
  };
  // Three whole numbers may as well be the ids of a triple.
  const auto is_no_triple_of_ids = [](const auto& row) {
    return !parse_integer(row[1]) || !parse_integer(row[2]);
  };
  return std::ranges::all_of(rows, is_weighted) && std::ranges::any_of(rows, is_no_triple_of_ids) &&
         shares_nodes(rows);
}

void refuse_times(const Head& head, const TextRows& rows) {
  const auto is_time = [](const std::string& value) {
    constexpr Index first_year = 1800;
    constexpr Index last_year = 2100;
    constexpr Index least_seconds = 100'000'000;
    const Index number = parse_integer(value).value_or(0);
    return number >= least_seconds || (number >= first_year && number <= last_year);
  };
  if (rows.size() > 1 && std::ranges::all_of(column_below(rows, 2), is_time))
    fail(
        "{}: column 3 could be times or weights; add --format edges, with --columns 1,2 for times "
        "or --columns 1,2,3 for weights",
        head.path);
}

/// Two words that no other row has may head the columns. In CSV they usually do.
void refuse_doubtful_header(const Head& head, const TextRows& rows) {
  constexpr std::size_t least_rows = 20;
  std::set<std::string_view> nodes;
  for (const auto& row : rows) nodes.insert({row[0], row[1]});
  const bool nodes_recur = rows.size() >= least_rows && nodes.size() < rows.size();
  if (rows.size() > 1 && rows[0].size() == 2 && (head.extension == ".csv" || nodes_recur) &&
      std::ranges::none_of(
          rows[0], [&](const auto& word) { return is_id_like(word) || recurs_below(rows, word); }))
    fail(
        "{}: the first row, '{}', could be a header or an edge; say which with --first-row header "
        "or --first-row data",
        head.path, text::excerpt(join(rows[0], ", ")));
}

EdgeTable edges_without_header(const Opening& opening, const FirstRows& first, Index preamble) {
  const Head& head = opening.head;
  const std::size_t width = first.rows[0].size();
  if (!is_konect(head)) refuse_times(head, first.rows);
  if (!opening.has_header()) refuse_doubtful_header(head, first.rows);
  EdgeTable edges{
      Table(edge_schema(), {first.separator,
                            preamble,
                            {},
                            {0, 1, 2},
                            is_konect(head) ? width : std::min<std::size_t>(width, 3)})};
  // Each side of a bipartite graph counts its nodes from 1.
  if (is_konect(head) && head.first_content().starts_with("% bip"))
    std::tie(edges.start_space, edges.end_space) = std::pair("left:", "right:");
  return edges;
}

/// `#Drug Gene` above the rows is a header, unless other rows start with a hashtag too.
Index lines_above(const Head& head, const FirstRows& first) {
  const auto has_hashtag = [](const std::string& line) {
    return line.starts_with('#') && !is_comment(line) &&
           line.find_first_of("\t,;|") != std::string::npos;
  };
  return std::ranges::count_if(head.lines, has_hashtag) > 1 ? 0 : first.line;
}

std::unique_ptr<Parser> open_edge_list(const Opening& opening) {
  const Head& head = opening.head;
  const EdgeRows first(head);
  const TextRows& rows = first.rows;
  if (!opening.reading.columns.empty() || rows.empty())
    return edge_parser(opening, EdgeTable(Table(head, edge_schema(), opening.reading.columns,
                                                opening.has_header())));
  const auto ends = named_ends(head, rows);
  if (!opening.has_header().value_or(ends || has_own_header(rows)))
    return edge_parser(opening, edges_without_header(opening, first, lines_above(head, first)));
  const std::vector<std::string>& header = rows[0];
  const auto [start, end] = ends.value_or(std::pair(0, 1));
  std::size_t weights = weight_column(header);
  if (weights == start || weights == end) weights = Table::absent;
  if (weights == Table::absent && header.size() == 3 && std::max(start, end) == 1 &&
      std::ranges::all_of(column_below(rows, 2), is_mark_or_none) &&
      (!is_no_relation(rows, 2) || std::ranges::any_of(column_below(rows, 2), is_fraction)) &&
      !Role{"time timestamp"}.is_named(header[2])) {
    refuse_times(head, rows);
    weights = 2;
  }
  return edge_parser(
      opening, EdgeTable(Table(edge_schema(),
                               {first.separator, first.line + 1, header, {start, end, weights}})));
}

}  // namespace

bool has_edge_header(const Opening& opening) {
  return is_edge_header(opening, FirstRows(opening.head));
}

const Format formats::edges{"edges edgelist", is_edge_list, open_edge_list,
                            "columns separator first-row"};

}  // namespace blendspace::input
