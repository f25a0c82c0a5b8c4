#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

#include "core/strings.hpp"

namespace blendspace::model {

/// One number about a concept. It is stored as text: its name, a tab, `d` if it is a date, and the
/// number, which for a date counts years.
struct Attribute {
  /// The name points into `stored`.
  static Attribute from_text(std::string_view stored) {
    const std::size_t tab = stored.rfind('\t');
    const std::string_view number = stored.substr(tab + 1);
    const bool is_date = number.starts_with('d');
    return {stored.substr(0, tab), parse_number(number.substr(is_date ? 1 : 0)).value_or(0),
            is_date};
  }
  std::string text() const { return fmt::format("{}\t{}{}", name, is_date ? "d" : "", number); }

  std::string_view name;
  double number;
  bool is_date;
};

}  // namespace blendspace::model
