#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "input/table.hpp"

namespace blendspace::input {

/// The columns that `predict` and the jobs on a whole base print beside what a row is about.
inline constexpr Role printed_role{
    "score confidence known denied source sources deniedby cluster evidence startid endid leftid "
    "rightid evidencekind evidencecontribution evidencebecause"};

/// A list that somebody has gone through, held whole: a table, JSON lines, or the JSON of a
/// command.
struct Sheet {
  struct Row {
    /// What it is about: a triple, or a pair.
    std::vector<std::string> keys;
    Index line;
    std::vector<std::string> fields;
  };

  /// The required roles of the schema are the keys.
  Sheet(const std::string& its_path, const Schema& schema);

  std::string_view field(const Row& row, std::size_t column) const {
    return column < row.fields.size() ? std::string_view(row.fields[column]) : "";
  }
  /// The column that the role names best.
  std::optional<std::size_t> column_of(const Role& role) const { return role.column_in(headings); }
  /// The columns that no heading speaks for, and that hold whole numbers or words such as `yes`.
  /// The first `printed` are passed over.
  std::vector<std::size_t> columns_like_marks(std::size_t printed) const;
  /// In a list of triples. Its own scores are never taken for marks.
  /// @throws InputError if they cannot be found.
  std::size_t column_of_marks() const;

  template <class Test>
  bool has_any(std::size_t column, Test test) const {
    return std::ranges::any_of(rows, [&](const Row& row) { return test(field(row, column)); });
  }

  std::string path;
  /// One for each column but the keys; empty where there is none.
  std::vector<std::string> headings;
  std::vector<Row> rows;
};

}  // namespace blendspace::input
