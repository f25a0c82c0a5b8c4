#pragma once

#include <string>
#include <vector>

#include "input/lines.hpp"

namespace blendspace::input {

/// Splits lines at a separator. A space stands for any run of white space.
class FieldSplitter {
 public:
  explicit FieldSplitter(char separator) : separator_(separator) {}

  char separator() const { return separator_; }
  /// For a format in which quotes mean something of their own.
  void keep_quotes() { keeps_quotes_ = true; }
  /// Whether quotes follow CSV's rules. Between tabs they count only around a whole field.
  bool is_csv() const { return separator_ != '\t' && separator_ != ' '; }

  /// Trimmed, unquoted, without the guard of text/fields.hpp, and without empty fields at the end.
  /// Valid until the next call.
  /// @throws BadLine if the quotes of a CSV line do not pair up.
  const std::vector<std::string_view>& split(std::string_view line);

 private:
  void split_quoted(std::string_view line);

  char separator_;
  bool keeps_quotes_ = false;
  std::vector<std::string_view> fields_;
  std::string unquoted_;
};

/// The separator that gives most of the first lines `least_fields` or more: a tab, a semicolon, a
/// comma or a bar. 0 if there is none.
char guess_separator(const Head& head, std::size_t least_fields);

/// The same for two fields or more, but a space if there is none.
char separator_or_space(const Head& head);

/// "tabs", "commas" and so on.
std::string separator_name(char separator);

/// For the log, how a file's lines are split and where its header is, which is 0 if it has none.
/// Empty for a frame.
std::string describe_lines(const Head& head, char separator, Index header_line);

}  // namespace blendspace::input
