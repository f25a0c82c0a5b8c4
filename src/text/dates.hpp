#pragma once

#include <optional>
#include <string>
#include <string_view>

/// A date is taken as a number of years, so that 1950-07-02 lies between the numbers 1950 and 1951.
namespace blendspace::text {

/// What a date such as 3/4/1950 has first.
enum class DateOrder { day_first, month_first };

/// Takes ISO 8601 with or without a time, `1950/03/04`, `4.3.1950`, `4 March 1950`, `March 4, 1950`
/// and, in this order, `3/4/1950`. Nothing for any other text, or a day that there never was.
std::optional<double> parse_date(std::string_view written, DateOrder order);

/// As ISO 8601 has its day.
std::string show_date(double years);

}  // namespace blendspace::text
