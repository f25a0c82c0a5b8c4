#pragma once

#include <string>
#include <string_view>

#include "input/sink.hpp"

namespace blendspace::input {

/// One value of a KGTK file: a symbol, a number, "a string" or 'a string'@language. Strings have
/// Python's escapes, and `\|` for a bar. The result may point into `unescaped`.
Term kgtk_term(std::string_view written, std::string& unescaped);

}  // namespace blendspace::input
