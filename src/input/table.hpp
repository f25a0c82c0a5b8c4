#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "input/fields.hpp"

namespace blendspace::input {

/// One thing that a table's rows say.
struct Role {
  /// The names that a header may give it, in lower case and between spaces. The first is its own.
  std::string_view names;
  bool required = true;
  bool numeric = false;

  /// Its own name, where that is not the first.
  std::string_view shown = {};

  std::string name() const {
    return std::string(shown.empty() ? names.substr(0, names.find(' ')) : shown);
  }
  /// How far down the list of names `heading` stands, whatever its case; npos if it is not there.
  std::size_t rank_of(std::string_view heading) const;
  bool is_named(std::string_view heading) const { return rank_of(heading) != std::string::npos; }
  /// The column whose heading names it best, if any does.
  std::optional<std::size_t> column_in(std::span<const std::string> headings) const;
};
/// In the order of a file that has no header.
using Schema = std::vector<Role>;

const Schema& triple_schema();
/// Two ends without a relation, and a weight.
const Schema& edge_schema();
/// Two labels for one thing, and a weight.
const Schema& pair_schema();
/// Cells as ratings and counts are published, and as their plainest headings have them.
const Schema& rating_schema();
const Schema& plain_cell_schema();

/// For each role its column, if the headings name all that are required. Of three, two will do
/// where just one column is left for the third.
std::optional<std::vector<std::size_t>> columns_named(const Schema& schema,
                                                      const std::vector<std::string>& headings);

/// Delimited text as people save it: with or without a header, under a title, with any separator.
/// Or a frame, whose rows it takes in place of lines.
class Table {
 public:
  /// The position of a role that has no column.
  static constexpr std::size_t absent = std::string::npos;

  /// For a format that knows its own columns.
  struct Layout {
    char separator = '\t';
    Index preamble = 0;
    /// Empty if there is none; then a row has no field past the roles and the width.
    std::vector<std::string> header = {};
    /// One for each role.
    std::vector<std::size_t> positions = {};
    /// Without a header, how many columns the first rows have.
    std::size_t width = 0;
  };
  Table(Schema schema, Layout layout);

  /// `columns` is the option --columns: names in the header or positions from 1, one for each
  /// role; or, for a file without a header, the role of each column.
  /// `has_header` is what the user has said of the first row, if anything.
  /// @throws InputError if the columns cannot be told apart.
  Table(const Head& head, Schema schema, const std::vector<std::string>& columns = {},
        std::optional<bool> has_header = {});

  /// Whether the file has a header that names every required role.
  static bool has_header_for(const Head& head, const Schema& schema);

  /// The lines up to the header's, which the caller skips.
  Index preamble() const { return preamble_; }
  /// Empty if there is none.
  const std::vector<std::string>& header() const { return header_; }
  /// Whether the roles stand where they would in a file without a header.
  bool has_usual_order() const;
  /// The column of a role, from 0; past the last if it has none.
  std::size_t position(std::size_t role) const { return positions_[role]; }
  /// Gives one more role the column that the header has for it, if any. Returns the role's number.
  std::size_t add_role(const Role& role);
  std::size_t add_role(const Role& role, std::size_t position);
  /// Moves a role that is not required.
  void place(std::size_t role, std::size_t position) { positions_[role] = position; }
  /// Whether a role has this column.
  bool reads(std::size_t position) const;
  /// For each column, what the rows of the head have in it.
  std::vector<std::vector<std::string>> first_columns(const Head& head) const;
  char separator() const { return splitter_.separator(); }
  void keep_quotes() { splitter_.keep_quotes(); }
  /// The separator, the header and the columns in words.
  std::string describe(const Head& head) const;
  /// Whether a line that `parse` took for a comment has the fields of a row.
  bool could_be_row(std::string_view line);

  LineRules line_rules() const {
    return {.quoted_after = splitter_.is_csv() ? splitter_.separator() : '\0'};
  }

  /// False for a line without data: blank, a comment or the header again.
  /// @throws BadLine if it has too few fields or too many.
  bool parse(std::string_view line);
  /// In place of `parse`.
  bool take(const Frame& frame, Index row);
  /// Calls `visit` with the number of each line that is a row, after parsing it. It may throw
  /// BadLine.
  void for_each_row(const std::string& path, const std::function<void(Index)>& visit);

  /// Of the row that was parsed last; empty if it lacks an optional field.
  std::string_view field(std::size_t role) const { return field_at(positions_[role]); }
  std::string_view field_at(std::size_t position) const {
    if (position >= width()) return "";
    return frame_ != nullptr ? frame_->text(row_, position, digits_[position])
                             : (*fields_)[position];
  }
  std::size_t width() const { return frame_ != nullptr ? digits_.size() : fields_->size(); }
  double number(std::size_t role, double otherwise = 1) const;
  /// As `read_mark`.
  std::optional<double> mark(std::size_t role) const { return read_mark(field(role), numbers_); }

 private:
  void find_columns(const Head& head, const std::vector<std::string>& columns,
                    std::optional<bool> has_header);
  bool find_header(const Head& head, const std::vector<std::string>& columns);
  void place_without_header(const Head& head, const std::vector<std::string>& columns);
  void find_unknown_header(const Head& head);
  void take_first_row_as_header(const Head& head);
  [[noreturn]] void refuse_width() const;

  Schema schema_;
  FieldSplitter splitter_;
  std::vector<std::size_t> positions_;
  std::vector<std::string> header_;
  std::size_t least_fields_ = 0;
  std::size_t most_fields_ = 0;
  Index preamble_ = 0;
  /// The most fields that a row of the head has.
  std::size_t widest_row_ = 0;
  NumberStyle numbers_;
  const std::vector<std::string_view>* fields_ = nullptr;
  const Frame* frame_ = nullptr;
  Index row_ = 0;
  mutable std::vector<Frame::Digits> digits_;
};

/// Calls `visit` for each row of a file. It may throw BadLine.
void for_each_row(const std::string& path, const Schema& schema,
                  const std::function<void(const Table&)>& visit);

/// Whether a line is a comment, whatever fields it has.
bool is_comment(std::string_view line);

/// A line's fields for a look at the head; none where it is a comment or cannot be split.
std::vector<std::string> fields_or_none(FieldSplitter& splitter, std::string_view line);
/// The same for a line of the head, which may be a frame's.
std::vector<std::string> fields_or_none(FieldSplitter& splitter, const Head& head,
                                        std::size_t line);

// The fields beside an assertion that weigh it, deny it or leave it open.

/// What one row's fields have said.
struct RowVerdict {
  /// The row's weight, which is negative if any field says no. Nothing if it is left unmarked.
  std::optional<double> signed_weight() const;

  std::optional<double> weight;
  /// Whether that is a score or a confidence, which says how true the row is and not how strong.
  bool is_score = false;
  /// The lowest of its marks.
  std::optional<double> mark;
  bool is_negated = false;
  bool lacks_mark = false;
};

/// One column of a table, or one key of JSON objects.
class VerdictField {
 public:
  enum class Use {
    none,
    weight,
    /// Says whether the row is true.
    mark,
    /// Says whether it is negated, as KGX's `negated` does.
    negation,
    /// May list `NOT`, as SSSOM's `predicate_modifier` does.
    qualifier
  };

  /// Its use is told from its heading, which may be empty, and from its first values. With
  /// `is_lenient`, a value that is no mark says nothing, and is no fault.
  VerdictField(std::string_view heading, std::span<const std::string> sample, bool is_weight,
               bool is_lenient);

  Use use() const { return use_; }
  /// Whether any of the first values is a yes.
  bool has_yes() const { return has_yes_; }
  /// For the log.
  std::string_view use_name() const;

  /// @throws BadLine
  void read(std::string_view value, RowVerdict& verdict) const;

 private:
  void read_mark_into(std::string_view value, RowVerdict& verdict) const;
  bool negates(std::string_view value) const;

  Use use_ = Use::none;
  bool has_heading_;
  bool is_lenient_;
  bool is_score_ = false;
  bool has_yes_ = false;
  /// Whether other rows have marks, so that a row without one was left open.
  bool needs_mark_ = false;
  NumberStyle numbers_;
};

/// Whether nearly all the values that are given are a yes, a no, or a number from -1 to 1.
bool are_marks(std::span<const std::string> values);

/// Whether some values are given, and each is a yes, a no, 1, 0 or -1.
bool are_yes_and_no(std::span<const std::string> values);

/// All such columns of a table: that of the weight, and any among those that no role reads.
class TableVerdict {
 public:
  /// Gives them roles in the table, so that it describes them. None stands before `first`.
  TableVerdict(Table& table, const Head& head, std::size_t weight_role, bool is_lenient,
               std::size_t first = 0);

  /// Of the row that was parsed last.
  RowVerdict read(const Table& table) const;

 private:
  std::vector<std::pair<std::size_t, VerdictField>> columns_;
};

}  // namespace blendspace::input
