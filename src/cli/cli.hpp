#pragma once

#include <cstdio>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "commands/request.hpp"

/// The command line: its arguments, help, printing and batches, each in a file of this folder.
namespace blendspace::cli {

struct CommandLine {
  std::vector<std::string> positional;
  /// Each flag that was given, with the values of all its occurrences in order.
  std::map<std::string, std::vector<std::string>> flags = {};

  bool has(const std::string& flag) const { return flags.contains(flag); }
};

/// The command's own arguments, and the flags that only the command line has.
std::vector<commands::Argument> all_flags(const commands::Command& command);
/// Its short form, or 0.
char letter_of(const commands::Argument& flag);

/// @throws UsageError for an unknown or abbreviated flag, or a missing value.
CommandLine parse(const commands::Command& command, const std::vector<std::string>& words);

/// @throws UsageError for a missing model, or a value that does not fit.
commands::Request request_of(const commands::Command& command, const CommandLine& line,
                             bool is_terminal);
/// Appends the line's words, and lets its flags replace those that the request has.
void add_to(commands::Request& request, const CommandLine& line);

std::string overview(std::span<const commands::Command> commands);
std::string help(const commands::Command& command);
std::string man_page(std::span<const commands::Command> commands);
std::string bash_completion(std::span<const commands::Command> commands);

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

/// What some lines of a batch gave.
struct BatchPart {
  std::string text;
  std::vector<std::string> warnings;
  /// A message for each query that failed.
  std::vector<std::string> failures;
};

/// Asks the question of `common` for each line, with that line's words and flags added.
BatchPart answer_lines(const commands::Request& common, std::span<const std::string> lines);

/// Collective. Shares the lines of a file out over the ranks, a block at a time, and prints their
/// answers in order. From a pipe, or `-`, a block is whatever has come so far. Failures are counted
/// on standard error.
void run_batch(const commands::Request& common, const std::string& path);

/// Runs the command that the first word names, prints its answer or its error, and returns the exit
/// code.
int run_program(std::span<const commands::Command> all, const std::vector<std::string>& words);

}  // namespace blendspace::cli
