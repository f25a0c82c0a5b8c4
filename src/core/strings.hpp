#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/index.hpp"

namespace blendspace {

/// Keeps empty parts, so there is always one more part than separators.
std::vector<std::string> split(std::string_view text, char separator);
std::string join(std::span<const std::string> parts, std::string_view separator);

/// The whole text as a finite number, in C's spelling with an optional plus.
std::optional<double> parse_number(std::string_view text);
/// The whole text as a whole number; `1e6` and `3.0` count.
std::optional<Index> parse_integer(std::string_view text);

}  // namespace blendspace
