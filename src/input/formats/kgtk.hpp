#pragma once

#include <string>
#include <string_view>

#include "input/sink.hpp"

namespace blendspace::input {

/// Of a string without its quotes. Python's escapes include those of Turtle.
void undo_escapes(std::string_view rest, std::string& out);

/// One value of a KGTK file: a symbol, a number, "a string" or 'a string'@language. Strings have
/// Python's escapes, and `\|` for a bar. The result may point into `unescaped`.
Term kgtk_term(std::string_view written, std::string& unescaped);

}  // namespace blendspace::input
