#pragma once

#include <string>
#include <string_view>

namespace blendspace {

/// Text that is safe to show, whatever a user's file or command line held.

/// The character at the start of some bytes. A byte that starts none stands alone.
struct Character {
  explicit Character(std::string_view bytes);

  /// Whether it would steer a terminal, break a line, or turn the text round.
  bool is_control() const;
  /// Whether Unicode counts it as white space, as Python's `str.split` does.
  bool is_space() const;

  char32_t code = 0;
  std::size_t length = 1;
  bool is_valid = true;
};

/// With control characters and stray bytes as \t, \n, \r, \xNN or \uNNNN, but for those in `kept`.
std::string printable(std::string_view text, std::string_view kept = "");

/// For JSON or TOML, whose writers escape ASCII's controls alone: the others as \uNNNN.
std::string with_wide_controls_escaped(std::string_view text);

/// The reverse, so that a label can be asked for as it was printed.
std::string with_wide_controls_restored(std::string_view text);

/// A code point as UTF-8.
std::string utf8_of(char32_t code);

}  // namespace blendspace
