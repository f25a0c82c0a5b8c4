#pragma once

#include <optional>
#include <string_view>

#include "input/fields.hpp"
#include "input/sink.hpp"
#include "text/dates.hpp"

namespace blendspace::input {

/// Reads the numbers and dates of one file.
class QuantityStyle {
 public:
  /// Learns from a sample which mark is for decimals, and whether a day comes before its month.
  void observe(std::string_view text);
  /// Nothing for a blank, or a word such as NA.
  /// @throws BadLine if the text is neither a number nor a date, or could be two.
  std::optional<Quantity> parse(std::string_view text) const;

 private:
  NumberStyle numbers_;
  bool saw_day_first_ = false;
  bool saw_month_first_ = false;
};

/// Whether a term is a literal with one of XML Schema's types for numbers and dates.
bool is_quantity(const Term& term);
/// Of such a literal. Nothing for NaN and the infinities, which are in no order with the rest.
/// @throws BadLine
std::optional<Quantity> quantity_of(const Term& literal);

}  // namespace blendspace::input
