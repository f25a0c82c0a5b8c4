#pragma once

#include <cstdio>
#include <span>
#include <string>
#include <vector>

#include "commands/request.hpp"

namespace blendspace::cli {

/// Writes at once, with all that waits in the stream's buffer. @throws InputError if it cannot.
void print_now(const std::string& text, std::FILE* out = stdout);

/// `support.score` is headed `support_score`.
std::string header_line(const commands::ColumnNames& columns);

/// Under a header there is a line for each row, or for each object in its list, with just these
/// columns. Otherwise such objects follow on lines of their own, one column in. A terminal's rows
/// are aligned under their keys, and the others are TSV with the fields of text/fields.hpp.
std::string table_of(std::span<const commands::Value> rows, const commands::ColumnNames& columns,
                     commands::Form form);

/// Prints a reply as it comes, in the request's form. Only a terminal's rows wait for the end, so
/// that they can be aligned.
class Printer {
 public:
  explicit Printer(const commands::Request& request, std::FILE* out = stdout)
      : request_(request), out_(out) {}

  void drain(commands::Reply& reply);
  void finish(commands::Reply& reply);

 private:
  /// It waits for the first row, so that a command that fails before that prints nothing.
  void print_start(const commands::ColumnNames& headings);

  const commands::Request& request_;
  std::FILE* out_;
  bool has_started_ = false;
  Index warned_ = 0;
  std::vector<std::string> warnings_;
};

}  // namespace blendspace::cli
