#include "commands/request.hpp"

#include <algorithm>
#include <cmath>

#include "core/strings.hpp"
#include "recipe/option.hpp"

namespace blendspace::commands {
namespace {

/// A real number gets as many digits as bring it back exactly.
std::string text_of(const Scalar& value) {
  return std::visit([](const auto& held) { return fmt::format("{}", held); }, value);
}

}  // namespace

Scalar Request::typed(const Argument& argument, const Scalar& value) const {
  using Type = Argument::Type;
  if (argument.type == Type::flag && value == Scalar(std::string())) return true;
  std::string wanted;
  switch (argument.is_per_source ? Type::text : argument.type) {
    case Type::flag: {
      const std::string word = lower_ascii(text_of(value));
      if (word == "true" || word == "false") return word == "true";
      wanted = "true or false";
      break;
    }
    case Type::integer: {
      const Index* held = std::get_if<Index>(&value);
      const std::optional<Index> count = held != nullptr ? *held : parse_integer(text_of(value));
      if (count && *count >= argument.least) return *count;
      wanted = fmt::format("a whole number of at least {}", argument.least);
      break;
    }
    case Type::real: {
      const double* held = std::get_if<double>(&value);
      const std::optional<double> number = held != nullptr ? *held : parse_number(text_of(value));
      if (number && std::isfinite(*number)) return *number;
      wanted = "a finite number such as 0.5";
      break;
    }
    default:
      return text_of(value);
  }
  fail<UsageError>("{} takes {}, not '{}'", spelled(argument.name), wanted, text_of(value));
}

void Request::set(const Argument& argument, std::vector<Scalar> values) {
  for (Scalar& value : values) value = typed(argument, value);
  // A line of a batch may bring its own.
  const bool is_given = std::ranges::count(given_flags, argument.name) > 0;
  if (is_given) with_given_.reset();
  if (is_given || std::ranges::count(filter_flags, argument.name) > 0 ||
      argument.name == "type-relations")
    with_filter_.reset();
  given_.erase(argument.name);
  if (!values.empty()) given_.emplace(argument.name, std::move(values));
}

bool Request::has(const std::string& name) const {
  const auto found = given_.find(name);
  return found != given_.end() && found->second.back() != Scalar(false);
}

bool Request::has_any(std::span<const char* const> names) const {
  return std::ranges::any_of(names, [&](const char* name) { return has(name); });
}

std::vector<std::string> Request::texts(const std::string& name) const {
  std::vector<std::string> all;
  if (const auto found = given_.find(name); found != given_.end()) {
    for (const Scalar& value : found->second) all.push_back(text_of(value));
  }
  return all;
}

void Request::allow_words(std::size_t most) const {
  if (words.size() > most)
    fail<UsageError>("'{}' is one argument too many; --help shows the arguments", words[most]);
}

const Model& Request::stored_model() const {
  if (!opened) opened = std::make_shared<const Model>(model_path);
  return *opened;
}

AnswerFilter Request::filter() const {
  for (const char* name : filter_flags) {
    if (texts(name).size() > 1) fail<UsageError>("{} was given twice; give one", spelled(name));
    if (has(name) && text(name).empty())
      fail<UsageError>("{} is empty; give it a value, or leave it out", spelled(name));
  }
  return {text("among"), text("type"), text("prefix"),
          recipe::detail::parse_list(join(texts("type-relations"), ","))};
}

const Model& Request::model() const {
  const Model* model = &stored_model();
  if (has_any(given_flags)) {
    for (const char* name : given_flags) {
      if (texts(name).size() > 1)
        fail<UsageError>("{} was given twice; give a folder or a quoted glob", spelled(name));
    }
    if (!with_given_)
      with_given_ =
          std::make_shared<const Model>(model->given({text("given"), text("given-text")}));
    model = with_given_.get();
  }
  if (!has_any(filter_flags)) return *model;
  if (!with_filter_) with_filter_ = std::make_shared<const Model>(model->among(filter()));
  return *with_filter_;
}

}  // namespace blendspace::commands
