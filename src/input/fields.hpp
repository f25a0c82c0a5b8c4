#pragma once

#include <optional>
#include <string>
#include <string_view>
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

/// Reads numbers as people write them: `0,5`, `1,234.5`, `1 234`, `+2`, `1E-3`, `−1`.
class NumberStyle {
 public:
  /// Learns from a sample which mark the file uses for decimals.
  void observe(std::string_view text);

  /// @throws BadLine if the text is no finite number, or could be two.
  double parse(std::string_view text) const;

  static bool looks_numeric(std::string_view text);

 private:
  bool saw_decimal_comma_ = false;
  bool saw_decimal_point_ = false;
};

// A mark is what a file says of a row's truth: a yes, a no, a number, or nothing.

/// The headings of a column of marks, as `Role::names`. A `label` may be a name instead.
inline constexpr std::string_view mark_headings =
    "truth truthvalue istrue mark verdict judgement judgment judged correct iscorrect match "
    "ismatch matches matched same issame duplicate isduplicate valid isvalid accept accepted holds "
    "asserted polarity sign ispositive gold goldlabel groundtruth decision true exists status "
    "label";

/// Whether a field leaves its row unmarked: blank, NaN, NA, null, ?, unsure and the like.
bool is_no_mark(std::string_view text);

/// What a word such as `true`, `No`, `y`, `F`, `wrong` or `accept` says. Nothing for any other
/// text, numbers included.
std::optional<bool> truth_of_word(std::string_view text);

/// Whether `read_mark` would take the text, as a mark or as the lack of one.
bool is_mark_or_none(std::string_view text);

/// 1 for a yes, 0 for a no, a number as it is, and nothing for a row without a mark.
/// @throws BadLine for any other text.
std::optional<double> read_mark(std::string_view text, const NumberStyle& numbers = {});

/// A mark as a weight, in which a no is negative.
inline double weight_of_mark(double mark) { return mark == 0 ? -1 : mark; }

}  // namespace blendspace::input
