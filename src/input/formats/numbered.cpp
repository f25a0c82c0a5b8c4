#include <algorithm>
#include <filesystem>
#include <tuple>

#include "core/interner.hpp"
#include "core/log.hpp"
#include "core/string_table.hpp"
#include "core/strings.hpp"
#include "input/fields.hpp"
#include "input/format.hpp"
#include "text/labels.hpp"

/// Formats whose rows and columns are numbers: Matrix Market, and bags of words.
namespace blendspace::input {
namespace {

/// The labels of one axis: the lines of a file, or else the numbers themselves.
class NumberedAxis {
 public:
  NumberedAxis(std::string path, Index first, Index count)
      : path_(std::move(path)), first_(first), count_(count) {
    if (path_.empty()) return;
    StringTable lines;
    for_each_line(path_,
                  [&](std::string_view line, Index /*number*/) { lines.push_back(trimmed(line)); });
    Index filled = 0;
    Index last_filled = 0;
    for (Index i = 0; i < std::ssize(lines); ++i) {
      if (!lines[i].empty()) std::tie(filled, last_filled) = std::pair(filled + 1, i + 1);
    }
    // A blank line holds its position, unless the count shows that the blank ones are only spacing.
    const bool skips_blanks = filled == count;
    if (count >= 0 && !skips_blanks && (count < last_filled || count > std::ssize(lines)))
      fail("{} has {}, but the matrix needs {}; give one a line", path_, counted(filled, "label"),
           with_commas(count));
    Interner seen;
    for (Index i = 0; i < (skips_blanks ? last_filled : std::max(count, last_filled)); ++i) {
      if (skips_blanks && lines[i].empty()) continue;
      blanks_ += lines[i].empty() ? 1 : 0;
      labels_.push_back(lines[i].empty() ? fmt::format("(line {})", i + 1) : std::string(lines[i]));
      const std::string_view label = labels_[labels_.size() - 1];
      if (!seen.add(text::is_utf8(label) ? text::clean_label(label) : std::string(label)).second)
        fail(
            "{}:{}: the label '{}' is repeated, which would merge two rows or columns; give each a "
            "label of its own",
            path_, i + 1, text::excerpt(label));
    }
    count_ = std::ssize(labels_);
  }

  Index size() const { return count_; }

  /// For `Parser::layout`.
  std::string describe(std::string_view what, std::vector<std::string>& warnings) const {
    if (blanks_ > 0)
      warnings.push_back(
          fmt::format("{} has {}; each keeps its position, and is called by its line", path_,
                      counted(blanks_, "blank line")));
    return path_.empty() ? fmt::format("{} are numbered", what)
                         : fmt::format("{} are named by {}", what, path_);
  }

  Index number_in(std::string_view written) const {
    const auto number = parse_integer(written);
    if (number && *number >= first_ && (count_ < 0 || *number - first_ < count_)) return *number;
    fail<BadLine>("'{}' is not an index from {}{}; correct the line", text::excerpt(written),
                  first_, count_ < 0 ? "" : fmt::format(" to {}", first_ + count_ - 1));
  }
  std::string label(Index number) const {
    return path_.empty() ? std::to_string(number) : std::string(labels_[number - first_]);
  }

 private:
  std::string path_;
  Index first_;
  Index count_;
  StringTable labels_;
  Index blanks_ = 0;
};

/// The file that was named, or else the one that `export` writes beside a matrix.
std::string label_file(const std::string& named, const std::string& matrix, const char* suffix) {
  return !named.empty() ? named : std::filesystem::exists(matrix + suffix) ? matrix + suffix : "";
}

/// The first `count` whole numbers of the head, and the lines that they take up.
std::pair<std::vector<Index>, Index> leading_sizes(const Head& head, std::size_t count) {
  std::vector<Index> sizes;
  Index lines = 0;
  for (; sizes.size() < count && lines < std::ssize(head.lines); ++lines) {
    const std::string_view line = trimmed(head.lines[lines]);
    if (line.starts_with('%') || line.starts_with('#')) continue;
    for (const std::string_view word : words_of(line))
      sizes.push_back(parse_integer(word).value_or(-1));
  }
  constexpr Index most = Index{1} << 40;
  if (sizes.size() != count || std::ranges::min(sizes) < 0 || std::ranges::max(sizes) > most) {
    fail("{}:{}: expected {} sizes, each from 0 to 2^40; check the header and --format", head.path,
         lines, count);
  }
  return {sizes, lines};
}

class MatrixMarketParser : public Parser {
 public:
  explicit MatrixMarketParser(const Opening& opening) {
    const Head& head = opening.head;
    const std::string banner = lower_ascii(head.first_content());
    const auto says = [words = words_of(banner)](std::string_view word) {
      return std::ranges::count(words, word) > 0;
    };
    is_array_ = says("array");
    has_values_ = !says("pattern");
    mirror_ = says("skew-symmetric") ? -1 : says("symmetric") || says("hermitian") ? 1 : 0;
    if (!banner.starts_with("%%matrixmarket") || !says("matrix") || says("complex") ||
        (!is_array_ && !says("coordinate"))) {
      fail(
          "{}:1: expected the banner of a real Matrix Market matrix, such as '%%MatrixMarket "
          "matrix coordinate real general'",
          head.path);
    }
    const auto [sizes, lines] = leading_sizes(head, is_array_ ? 2 : 3);
    content = model::Content::cells;
    preamble = lines;
    declared_rows = sizes[0];
    declared_columns = sizes[1];
    if (mirror_ != 0 && declared_rows != declared_columns)
      fail("{}:{}: a symmetric matrix must be square; correct the sizes", head.path, lines);
    if (is_array_ && static_cast<double>(sizes[0]) * static_cast<double>(sizes[1]) > 0x1p60)
      fail("{}:{}: the array is too large; correct the sizes", head.path, lines);
    declared_records = !is_array_     ? sizes[2]
                       : mirror_ == 0 ? sizes[0] * sizes[1]
                                      : sizes[0] * (sizes[0] + mirror_) / 2;
    name_axes(opening);
    if (!is_array_ && !keeps_empty_positions())
      warnings.push_back(
          head.path +
          " declares far more rows or columns than it has cells; those without cells are left out");
    // An array's entries are known by their order alone, so one rank reads them.
    by_lines = !is_array_;
    path_ = head.path;
  }

  void parse(std::string_view line, Index /*number*/, Sink& sink) override {
    const std::vector<std::string_view> words = words_of(line);
    if (words.empty() || words[0].starts_with('%')) return;
    if (words.size() != (has_values_ ? 3 : 2))
      fail<BadLine>("expected a row, a column{}; correct the line",
                    has_values_ ? " and a value" : " and no more");
    add(rows_->number_in(words[0]), columns_->number_in(words[1]),
        has_values_ ? NumberStyle().parse(words[2]) : 1, sink);
  }

  void finish(Share share, Sink& sink) override {
    if (is_array_) return share.index == 0 ? read_array(sink) : void();
    if (!keeps_empty_positions() || std::min(declared_rows, declared_columns) == 0) return;
    for (Index i = share.index; i < std::max(declared_rows, declared_columns); i += share.count)
      sink.position(rows_->label(i % declared_rows + 1), columns_->label(i % declared_columns + 1));
  }

 private:
  /// TextRows and columns without cells keep their places, unless they would dwarf the rest.
  bool keeps_empty_positions() const {
    return std::max(declared_rows, declared_columns) <= 10 * declared_records + 1'000'000;
  }

  /// With a vocabulary the matrix is a corpus, whose terms are its rows unless it is transposed.
  void name_axes(const Opening& opening) {
    const recipe::Reading& reading = opening.reading;
    const std::string& path = opening.head.path;
    std::string of_rows = reading.row_labels;
    std::string of_columns = reading.column_labels;
    if (!reading.vocabulary.empty()) {
      std::string& of_terms = reading.transpose ? of_columns : of_rows;
      if (!of_terms.empty())
        fail<UsageError>("--vocabulary and --{}-labels both name the terms of {}; give one",
                         reading.transpose ? "column" : "row", path);
      const Index terms = NumberedAxis(reading.vocabulary, 1, -1).size();
      if (declared_rows != declared_columns &&
          terms == (reading.transpose ? declared_rows : declared_columns))
        fail("{} has {}, as many as {} has {}; {} --transpose", reading.vocabulary,
             counted(terms, "term"), path, reading.transpose ? "rows" : "columns",
             reading.transpose ? "leave out" : "since its rows are the documents, add");
      of_terms = reading.vocabulary;
      content = model::Content::documents;
    }
    rows_.emplace(label_file(of_rows, path, ".rows.txt"), 1, declared_rows);
    columns_.emplace(label_file(of_columns, path, ".columns.txt"), 1, declared_columns);
    layout = fmt::format("{} by {}; ", with_commas(declared_rows), with_commas(declared_columns)) +
             rows_->describe("rows", warnings);
    layout += ", " + columns_->describe("columns", warnings);
  }

  void add(Index row, Index column, double value, Sink& sink) const {
    sink.cell(rows_->label(row), columns_->label(column), value);
    if (mirror_ != 0 && row != column)
      sink.implied_cell(rows_->label(column), columns_->label(row), mirror_ * value);
  }

  void read_array(Sink& sink) const {
    const auto first_row = [&](Index column) {
      return mirror_ == 0 ? 1 : mirror_ > 0 ? column : column + 1;
    };
    Index column = 1;
    Index row = first_row(column);
    for_each_line(path_, [&](std::string_view line, Index number) {
      if (number <= preamble || line.starts_with('%')) return;
      for (const std::string_view word : words_of(line)) {
        if (column > declared_columns || row > declared_rows)
          throw BadLine("there are more entries than the header declares; correct its sizes");
        add(row, column, NumberStyle().parse(word), sink);
        if (++row > declared_rows) row = first_row(++column);
      }
    });
  }

  std::string path_;
  bool is_array_ = false;
  bool has_values_ = true;
  int mirror_ = 0;
  std::optional<NumberedAxis> rows_;
  std::optional<NumberedAxis> columns_;
};

/// The counts of documents, terms and cells, and then `document term count` on each line.
class UciParser : public Parser {
 public:
  explicit UciParser(const Opening& opening) : numbering_(opening.numbering) {
    numbers_items = true;
    const auto [sizes, lines] = leading_sizes(opening.head, 3);
    content = model::Content::documents;
    preamble = lines;
    declared_columns = sizes[0];
    declared_rows = sizes[1];
    declared_records = sizes[2];
    terms_.emplace(opening.reading.vocabulary, 1, declared_rows);
    layout = terms_->describe("terms", warnings);
  }

  void parse(std::string_view line, Index /*number*/, Sink& sink) override {
    const std::vector<std::string_view> words = words_of(line);
    if (words.empty() || words[0].starts_with('#')) return;
    if (words.size() != 3)
      throw BadLine("expected a document, a term and a count; correct the line");
    const Index document = NumberedAxis("", 1, declared_columns).number_in(words[0]);
    sink.cell(terms_->label(terms_->number_in(words[1])), numbering_.id(document),
              NumberStyle().parse(words[2]));
  }

  void finish(Share share, Sink& sink) override {
    for (Index d = share.index + 1; d <= std::min(declared_columns, 10 * declared_records + 1000);
         d += share.count)
      sink.position("0", numbering_.id(d));
  }

 private:
  Numbering numbering_;
  std::optional<NumberedAxis> terms_;
};

/// A document on each line: how many terms it has, and then `term:count` for each.
class LdaCParser : public Parser {
 public:
  explicit LdaCParser(const Opening& opening)
      : numbering_(opening.numbering), terms_(opening.reading.vocabulary, 0, -1) {
    numbers_items = true;
    layout = terms_.describe("terms", warnings);
    content = model::Content::documents;
    rules.numbered = true;
  }

  void parse(std::string_view line, Index number, Sink& sink) override {
    const std::vector<std::string_view> words = words_of(line);
    if (words.empty() || words[0].starts_with('#')) return;
    if (parse_integer(words[0]) != std::ssize(words) - 1)
      fail<BadLine>("the line starts with '{}' but has {} terms; correct it",
                    text::excerpt(words[0]), words.size() - 1);
    std::vector<std::pair<Index, double>> counts;
    for (const std::string_view word : std::span(words).subspan(1)) {
      const std::size_t colon = word.find(':');
      if (colon == std::string_view::npos)
        fail<BadLine>("expected term:count, not '{}'; correct the line", text::excerpt(word));
      counts.emplace_back(terms_.number_in(word.substr(0, colon)),
                          NumberStyle().parse(word.substr(colon + 1)));
    }
    const std::string id = numbering_.id(number);
    for (const auto& [term, count] : counts) sink.implied_cell(terms_.label(term), id, count);
    sink.cell(id, id, 0);
  }

 private:
  Numbering numbering_;
  NumberedAxis terms_;
};

bool is_matrix_market(const Opening& opening) {
  return opening.head.extension == ".mtx" ||
         lower_ascii(opening.head.first_content().substr(0, 14)) == "%%matrixmarket";
}

bool is_uci(const Opening& opening) {
  std::vector<std::size_t> widths;
  for (const std::string& line : opening.head.lines) {
    const std::vector<std::string_view> words = words_of(line);
    if (!words.empty() && widths.size() < 4)
      widths.push_back(
          std::ranges::all_of(words,
                              [](std::string_view word) { return parse_number(word).has_value(); })
              ? words.size()
              : 0);
  }
  return widths == std::vector<std::size_t>{1, 1, 1, 3};
}

bool is_lda_c(const Opening& opening) {
  for (const std::string& line : opening.head.lines) {
    const std::vector<std::string_view> words = words_of(line);
    if (words.empty() || words == std::vector<std::string_view>{"0"}) continue;
    return words.size() > 1 && parse_integer(words[0]) &&
           words[1].find(':') != std::string_view::npos &&
           line.find_first_not_of("0123456789:. \t") == std::string::npos;
  }
  return false;
}

}  // namespace

const Format formats::matrix_market{"mtx matrixmarket", is_matrix_market,
                                    make_parser<MatrixMarketParser>,
                                    "row-labels column-labels vocabulary transpose"};
const Format formats::uci{"uci", is_uci, make_parser<UciParser>, "vocabulary"};
const Format formats::lda_c{"ldac lda-c", is_lda_c, make_parser<LdaCParser>, "vocabulary"};

}  // namespace blendspace::input
