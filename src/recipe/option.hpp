#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/index.hpp"

/// One table of options serves the flags, the help and the TOML recipe.
namespace blendspace::recipe {

/// Whether a path stands for a table in memory, as `frame 'facts' (1a2b3c4d5e6f)` does. See
/// input/frame.hpp.
inline bool is_frame(std::string_view path) {
  return path.starts_with("frame '") && path.ends_with(')');
}

/// How a value is written in TOML. A `path` is relative to the recipe's folder; a `path_or_word` is
/// so only if such a file exists.
enum class ValueType { flag, number, text, path, path_or_word, list };

struct OptionInfo {
  std::string name;
  ValueType type;
  std::string placeholder;
  std::string help;
  /// Whether a `path_or_word` may be a folder or a glob too.
  bool takes_shards = false;

  /// Whether this value of the option names a file.
  bool is_path(const std::string& value) const;
};

template <class Owner>
struct Option : OptionInfo {
  /// Throws UsageError, naming the option and what it takes.
  std::function<void(Owner&, std::string_view)> set;
  /// Empty while unset.
  std::function<std::string(const Owner&)> get;
};

template <class Owner>
using Options = std::vector<Option<Owner>>;

/// The numbers that an option takes.
enum class Range { positive, non_negative, fraction, any };

namespace detail {

bool parse_flag(std::string_view name, std::string_view value);
Index parse_count(std::string_view name, std::string_view value, Index least);
double parse_real(std::string_view name, std::string_view value, Range range);
int parse_choice(std::string_view name, std::string_view value, std::string_view choices);
std::vector<std::string> parse_list(std::string_view value);

std::string show(bool value);
std::string show(Index value);
std::string show(double value);
std::string show(const std::vector<std::string>& value);
std::string show_choice(int value, std::string_view choices);
template <class T>
std::string show(const std::optional<T>& value) {
  return value ? show(*value) : "";
}

}  // namespace detail

template <class O>
Option<O> flag(bool O::*field, const char* name, const char* help) {
  return {{name, ValueType::flag, "", help},
          [=](O& o, std::string_view value) { o.*field = detail::parse_flag(name, value); },
          [=](const O& o) { return detail::show(o.*field); }};
}

/// For an Index or an optional one.
template <class O, class T>
Option<O> integer(T O::*field, const char* name, Index least, const char* help) {
  return {{name, ValueType::number, "N", help},
          [=](O& o, std::string_view value) { o.*field = detail::parse_count(name, value, least); },
          [=](const O& o) { return detail::show(o.*field); }};
}

/// For a double or an optional one.
template <class O, class T>
Option<O> real(T O::*field, const char* name, Range range, const char* help) {
  return {{name, ValueType::number, "X", help},
          [=](O& o, std::string_view value) { o.*field = detail::parse_real(name, value, range); },
          [=](const O& o) { return detail::show(o.*field); }};
}

/// `choices` names the enumerators in order, as "a|b|c".
template <class O, class E>
Option<O> choice(E O::*field, const char* name, const char* choices, const char* help) {
  return {{name, ValueType::text, choices, help},
          [=](O& o, std::string_view value) {
            o.*field = static_cast<E>(detail::parse_choice(name, value, choices));
          },
          [=](const O& o) { return detail::show_choice(static_cast<int>(o.*field), choices); }};
}

template <class O>
Option<O> text(std::string O::*field, const char* name, const char* placeholder, const char* help,
               ValueType type = ValueType::text) {
  return {{name, type, placeholder, help},
          [=](O& o, std::string_view value) { o.*field = value; },
          [=](const O& o) { return o.*field; }};
}

template <class O>
Option<O> path(std::string O::*field, const char* name, const char* placeholder, const char* help) {
  return text(field, name, placeholder, help, ValueType::path);
}

template <class O>
Option<O> list(std::vector<std::string> O::*field, const char* name, const char* help) {
  return {{name, ValueType::list, "A,B,...", help},
          [=](O& o, std::string_view value) { o.*field = detail::parse_list(value); },
          [=](const O& o) { return detail::show(o.*field); }};
}

template <class O>
Option<O> with_shards(Option<O> option) {
  option.takes_shards = true;
  return option;
}

/// The option reads as unset at its default, and so stands in no recipe or checkpoint's identity
/// unless it is used.
template <class O>
Option<O> unset_by_default(Option<O> option) {
  option.get = [get = option.get](const O& o) { return get(o) == get(O()) ? "" : get(o); };
  return option;
}

/// Appends the options of a member to those of its owner.
template <class O, class Part>
void include(Options<O>& options, Part O::*part, const Options<Part>& part_options) {
  for (const Option<Part>& option : part_options) {
    options.push_back({option, [=](O& o, std::string_view value) { option.set(o.*part, value); },
                       [=](const O& o) { return option.get(o.*part); }});
  }
}

}  // namespace blendspace::recipe
