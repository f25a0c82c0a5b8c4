#include "recipe/option.hpp"

#include <algorithm>
#include <filesystem>

#include "core/error.hpp"
#include "core/strings.hpp"

bool blendspace::recipe::OptionInfo::is_path(const std::string& value) const {
  std::error_code ignored;
  const bool is_glob =
      value.find_first_of("*?[{") != std::string::npos && value.find(':') == std::string::npos;
  return type == ValueType::path ||
         (takes_shards && (is_glob || std::filesystem::exists(value, ignored))) ||
         (type == ValueType::path_or_word &&
          (is_frame(value) || std::filesystem::is_regular_file(value, ignored)));
}

namespace blendspace::recipe::detail {
namespace {

[[noreturn]] void refuse(std::string_view name, std::string_view wanted, std::string_view value) {
  fail<UsageError>("--{} takes {}, not '{}'", name, wanted, value);
}

}  // namespace

bool parse_flag(std::string_view name, std::string_view value) {
  if (value != "true" && value != "false") refuse(name, "true or false", value);
  return value == "true";
}

Index parse_count(std::string_view name, std::string_view value, Index least) {
  const auto count = parse_integer(value);
  if (!count || *count < least) {
    refuse(name, fmt::format("a whole number of at least {}", least), value);
  }
  return *count;
}

double parse_real(std::string_view name, std::string_view value, Range range) {
  const auto x = parse_number(value);
  if (!x) refuse(name, "a finite number such as 0.5", value);
  if (range == Range::positive && *x <= 0) refuse(name, "a number above 0", value);
  if (range == Range::non_negative && *x < 0) refuse(name, "a number of at least 0", value);
  if (range == Range::fraction && (*x < 0 || *x > 1)) refuse(name, "a number from 0 to 1", value);
  return *x;
}

int parse_choice(std::string_view name, std::string_view value, std::string_view choices) {
  const std::vector<std::string> names = split(choices, '|');
  const auto found = std::ranges::find(names, value);
  if (found == names.end()) refuse(name, "one of " + join(names, ", "), value);
  return static_cast<int>(found - names.begin());
}

std::vector<std::string> parse_list(std::string_view value) {
  if (value.empty()) return {};
  std::vector<std::string> items = split(value, ',');
  for (std::string& item : items) {
    item.erase(item.find_last_not_of(' ') + 1);
    item.erase(0, item.find_first_not_of(' '));
  }
  return items;
}

std::string show(bool value) { return value ? "true" : "false"; }
std::string show(Index value) { return std::to_string(value); }
std::string show(double value) { return fmt::format("{}", value); }
std::string show(const std::vector<std::string>& value) { return join(value, ","); }
std::string show_choice(int value, std::string_view choices) { return split(choices, '|')[value]; }

}  // namespace blendspace::recipe::detail
