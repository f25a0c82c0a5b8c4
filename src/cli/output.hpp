#pragma once

#include <nlohmann/json.hpp>

#include <string>
#include <vector>

#include "commands/command.hpp"

namespace blendspace::cli {

using Json = nlohmann::ordered_json;

/// One line of JSON, with its line break.
std::string json_line(const Json& value);

/// A string as it is, a number to six digits, and a list between commas.
std::string plain(const Json& value);

/// Whether a person is reading standard output.
bool is_terminal();

/// While one lives, what this thread's command prints is added to a string.
class Redirection {
 public:
  explicit Redirection(std::string& printed);
  Redirection(const Redirection&) = delete;
  Redirection& operator=(const Redirection&) = delete;
  ~Redirection();
};

/// A command's results go through this, to standard output or to a Redirection.
void print_result(std::string_view text);

/// Writes to standard output at once. @throws InputError if it cannot.
void print_now(const std::string& text);

/// A list of objects: aligned under their keys on a terminal, and otherwise as TSV without a
/// header, with the fields of text/fields.hpp. A member that is itself a list of objects follows on
/// lines of its own, one column in.
std::string tabulated(const Json& rows);

/// The columns of --header. `support.score` is a member of the objects in the list `support`, and
/// is headed `support_score`.
using Columns = std::vector<std::string>;

inline const Flag header_flag{"header", "",
                              "print TSV with a header and fixed columns, as pandas and R load it"};

std::string header_line(const Columns& columns);

/// A line for each row, or for each object in its list, with just these fields. A field that has a
/// quote is quoted as in CSV.
std::string in_columns(const Json& rows, const Columns& columns);

/// As `tabulated`, or with --header in these columns.
std::string table_for(const Arguments& arguments, const Json& rows, const Columns& columns);

}  // namespace blendspace::cli
