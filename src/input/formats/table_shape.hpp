#pragma once

#include <string>
#include <vector>

#include "input/formats/table_parser.hpp"

namespace blendspace::input {

/// Which of a dense table's first row and first column hold names, and not numbers to analyse.
struct TableShape {
  /// `rows` has the fields of each line of the head.
  /// @throws InputError where that cannot be told, naming the flag that decides.
  TableShape(const Opening& opening, const Rows& rows);

  /// One for each column: its heading, or else its number.
  std::vector<std::string> names;
  bool has_header = false;
  bool has_row_names = false;
  Index preamble = 0;
  std::vector<std::string> warnings;
};

}  // namespace blendspace::input
