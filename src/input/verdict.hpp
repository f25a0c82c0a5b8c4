#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "input/table.hpp"

/// The fields beside an assertion that weigh it, deny it or leave it open.
namespace blendspace::input {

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
