#pragma once

#include <string_view>

namespace blendspace::input {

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

}  // namespace blendspace::input
