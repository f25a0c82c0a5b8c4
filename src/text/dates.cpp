#include "text/dates.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <chrono>
#include <cmath>
#include <vector>

#include "core/strings.hpp"

namespace blendspace::text {
namespace {

namespace chrono = std::chrono;

constexpr double minutes_in_day = 24 * 60;
/// The calendar repeats after so many years, which brings any year within the library's range.
constexpr Index years_in_cycle = 400;

struct DatePart {
  Index value;
  /// 0 for the name of a month.
  std::size_t digits;
};

bool is_digit(char c) { return c >= '0' && c <= '9'; }

std::optional<Index> month_named(std::string_view word) {
  constexpr std::array<std::string_view, 12> months{
      "january", "february", "march",     "april",   "may",      "june",
      "july",    "august",   "september", "october", "november", "december"};
  const auto* found = std::ranges::find_if(
      months, [&](std::string_view month) { return word.size() >= 3 && month.starts_with(word); });
  return found != months.end() ? std::optional(found - months.begin() + 1) : std::nullopt;
}

/// Empty if there is anything but numbers, months and the marks between them.
std::vector<DatePart> date_parts(std::string_view text) {
  constexpr std::string_view marks = " -/.,";
  std::vector<DatePart> parts;
  for (std::size_t at = 0; (at = text.find_first_not_of(marks, at)) != std::string_view::npos;) {
    const std::string_view word = text.substr(at, text.find_first_of(marks, at) - at);
    at += word.size();
    Index value = 0;
    const char* end = std::from_chars(word.data(), word.data() + word.size(), value).ptr;
    if (end == word.data() + word.size()) {
      parts.push_back({value, word.size()});
    } else if (const std::optional<Index> month = month_named(word)) {
      parts.push_back({*month, 0});
    } else {
      return {};
    }
  }
  return parts;
}

/// Takes `HH:MM` and any seconds off the front of `rest`, as minutes.
std::optional<double> take_minutes(std::string_view& rest) {
  const std::vector<std::string> fields = split(rest.substr(0, rest.find_first_of("z+- ")), ':');
  rest.remove_prefix(std::min(rest.size(), rest.find_first_of("z+- ")));
  double minutes = 0;
  double unit = 60;
  for (const std::string& field : fields) {
    const std::optional<double> number = parse_number(field);
    if (!number || *number > 60 || fields.size() < 2 || fields.size() > 3) return std::nullopt;
    minutes += *number * unit;
    unit /= 60;
  }
  return minutes;
}

/// Of `13:30`, `13:30:05z`, `1:30 pm` or `13:30+01:00`, in days at Greenwich.
std::optional<double> time_of_day(std::string_view rest) {
  std::optional<double> minutes = take_minutes(rest);
  if (!minutes) return std::nullopt;
  rest = trimmed(rest);
  constexpr double half_day = minutes_in_day / 2;
  if (rest == "am" || rest == "pm")
    return (std::fmod(*minutes, half_day) + (rest == "pm" ? half_day : 0)) / minutes_in_day;
  if (rest.empty() || rest == "z") return *minutes / minutes_in_day;
  const char sign = rest.front();
  rest.remove_prefix(1);
  const std::optional<double> zone = take_minutes(rest);
  if (!zone || !rest.empty() || (sign != '+' && sign != '-')) return std::nullopt;
  return (*minutes + (sign == '+' ? -*zone : *zone)) / minutes_in_day;
}

chrono::year like_year(Index year) { return chrono::year(static_cast<int>(year % years_in_cycle)); }
double days_in(chrono::year year) { return year.is_leap() ? 366 : 365; }

std::optional<double> in_years(Index year, Index month, Index day, double time) {
  if (month > 12 || day > 31) return std::nullopt;
  // Wikidata writes 00 for what is not known.
  const chrono::year_month_day date = like_year(year) /
                                      static_cast<int>(std::max<Index>(month, 1)) /
                                      static_cast<int>(std::max<Index>(day, 1));
  if (!date.ok()) return std::nullopt;
  const auto days = (chrono::sys_days(date) - chrono::sys_days(date.year() / 1 / 1)).count();
  return static_cast<double>(year) + (static_cast<double>(days) + time) / days_in(date.year());
}

}  // namespace

std::optional<double> parse_date(std::string_view written, DateOrder order) {
  const std::string lower = lower_ascii(trimmed(written));
  std::string_view day = lower;
  std::optional<double> time = 0;
  if (const std::size_t colon = day.find(':'); colon != std::string_view::npos) {
    const std::size_t before = day.find_last_not_of("0123456789", colon - 1);
    if (before == std::string_view::npos) return std::nullopt;
    // After a sign it is the zone of a day, which does not move that day.
    if (day[before] != '+' && day[before] != '-') time = time_of_day(day.substr(before + 1));
    day = day.substr(0, before);
  }
  if (day.ends_with('z')) day.remove_suffix(1);
  // KGTK marks its dates with ^.
  while (day.starts_with('+') || day.starts_with('^')) day.remove_prefix(1);
  const std::vector<DatePart> parts = date_parts(day);
  if (!time || parts.empty() || parts.size() > 3) return std::nullopt;

  constexpr std::size_t year_digits = 4;
  const auto value = [&](std::size_t i) { return i < parts.size() ? parts[i].value : 0; };
  if (parts.front().digits >= year_digits) {
    // `1950.3` is a number.
    if (parts.size() == 2 && day.find('-', 1) == std::string_view::npos && parts[1].digits > 0)
      return std::nullopt;
    return in_years(day.starts_with('-') ? -value(0) : value(0), value(1), value(2), *time);
  }
  const Index year = parts.back().value;
  if (parts.back().digits != year_digits || day.starts_with('-')) return std::nullopt;
  if (parts.size() == 2)
    return parts[0].digits == 0 ? in_years(year, value(0), 1, *time) : std::nullopt;
  const bool is_month_first =
      !is_digit(day.front()) || (parts[1].digits > 0 && order == DateOrder::month_first &&
                                 day.find('.') == std::string_view::npos);
  return is_month_first ? in_years(year, value(0), value(1), *time)
                        : in_years(year, value(1), value(0), *time);
}

std::string show_date(double years) {
  constexpr double rounding = 1e-6;
  const auto year = static_cast<Index>(std::floor(years));
  const chrono::year like = like_year(year);
  const auto days = static_cast<int>((years - std::floor(years)) * days_in(like) + rounding);
  const chrono::year_month_day date = chrono::sys_days(like / 1 / 1) + chrono::days(days);
  return fmt::format("{:04}-{:02}-{:02}", year, unsigned{date.month()}, unsigned{date.day()});
}

}  // namespace blendspace::text
