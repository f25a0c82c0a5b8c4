#pragma once

#include <cstdio>
#include <string>
#include <vector>

#include "commands/request.hpp"

namespace blendspace::cli {

/// Writes at once, with all that waits in the stream's buffer. @throws InputError if it cannot.
void print_now(const std::string& text, std::FILE* out = stdout);

/// Prints an answer as it comes, in the request's form. Only a terminal's rows wait for the end, so
/// that they can be aligned.
class Printer final : public commands::Reply {
 public:
  explicit Printer(const commands::Request& request, std::FILE* out = stdout)
      : request_(request), out_(out) {}

  void begin(commands::Headings headings) override { headings_ = std::move(headings); }
  void add(commands::Value row) override;
  void warn(const std::string& warning) override;
  void record(commands::Value value) override { text(commands::json_line(value)); }
  void text(const std::string& printed) override { print_now(printed, out_); }
  void finish();

 private:
  /// It waits for the first row, so that a command that fails before that prints nothing.
  void print_start();

  const commands::Request& request_;
  std::FILE* out_;
  commands::Headings headings_;
  Index rows_ = 0;
  Index warned_ = 0;
  std::vector<std::string> warnings_;
  std::vector<commands::Value> to_align_;
};

}  // namespace blendspace::cli
