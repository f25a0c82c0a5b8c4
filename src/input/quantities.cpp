#include "input/quantities.hpp"

#include <algorithm>

#include "core/strings.hpp"
#include "text/labels.hpp"

namespace blendspace::input {
namespace {

using text::DateOrder;

/// Each stands between spaces.
constexpr std::string_view number_types =
    " integer decimal double float long int short byte nonNegativeInteger positiveInteger "
    "nonPositiveInteger negativeInteger unsignedLong unsignedInt unsignedShort unsignedByte ";
constexpr std::string_view date_types = " date dateTime dateTimeStamp gYear gYearMonth ";

bool has_type_among(const Term& term, std::string_view types) {
  for (const std::string_view space : {"http://www.w3.org/2001/XMLSchema#", "xsd:"}) {
    if (term.datatype.starts_with(space))
      return types.find(fmt::format(" {} ", term.datatype.substr(space.size()))) !=
             std::string_view::npos;
  }
  return false;
}

}  // namespace

void QuantityStyle::observe(std::string_view text) {
  numbers_.observe(text);
  const bool day_first = text::parse_date(text, DateOrder::day_first).has_value();
  const bool month_first = text::parse_date(text, DateOrder::month_first).has_value();
  saw_day_first_ |= day_first && !month_first;
  saw_month_first_ |= month_first && !day_first;
}

std::optional<Quantity> QuantityStyle::parse(std::string_view text) const {
  if (is_no_mark(text)) return std::nullopt;
  if (NumberStyle::looks_numeric(text)) return Quantity{numbers_.parse(text)};
  const std::optional<double> day_first = text::parse_date(text, DateOrder::day_first);
  const std::optional<double> month_first = text::parse_date(text, DateOrder::month_first);
  if (!day_first && !month_first)
    fail<BadLine>(
        "'{}' is neither a number nor a date; write it as 12.5 or 1950-03-04, without a unit",
        text::excerpt(text));
  if (!day_first || !month_first || day_first == month_first)
    return Quantity{day_first.value_or(month_first.value_or(0)), true};
  if (saw_day_first_ != saw_month_first_)
    return Quantity{saw_day_first_ ? *day_first : *month_first, true};
  fail<BadLine>("'{}' could be {} or {}; write dates with the year first", text::excerpt(text),
                text::show_date(*day_first), text::show_date(*month_first));
}

bool is_quantity(const Term& term) {
  return !term.datatype.empty() &&
         (has_type_among(term, number_types) || has_type_among(term, date_types));
}

std::optional<Quantity> quantity_of(const Term& literal) {
  const std::string_view text = trimmed(literal.text);
  if (text == "NaN" || text == "INF" || text == "+INF" || text == "-INF") return std::nullopt;
  const bool is_date = has_type_among(literal, date_types);
  // A year may be written with fewer than its four digits.
  if (const std::optional<double> number = parse_number(text)) return Quantity{*number};
  if (const auto years = is_date ? text::parse_date(text, DateOrder::day_first) : std::nullopt)
    return Quantity{*years, true};
  fail<BadLine>(
      "'{}' has the type {}, and is no {}; correct it, or let such literals be concepts with "
      "--literals keep",
      text::excerpt(text), text::short_relation(literal.datatype), is_date ? "date" : "number");
}

}  // namespace blendspace::input
