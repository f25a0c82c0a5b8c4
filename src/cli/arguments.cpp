#include <boost/program_options/errors.hpp>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>

#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

#include "commands/command.hpp"
#include "core/error.hpp"
#include "core/strings.hpp"
#include "recipe/option.hpp"
#include "recipe/recipe.hpp"

namespace blendspace::cli {
namespace {

namespace po = boost::program_options;

/// After a switch that may name a source: a word is that name, unless it can only be a source's
/// path.
bool is_name_not_path(const std::string& word, const std::vector<std::string>& all_words) {
  if (word.ends_with("=true") || word.ends_with("=false")) return true;
  if (word.starts_with('-') || !recipe::is_source_name(word)) return false;
  const auto uses = std::ranges::count_if(all_words, [&](const std::string& other) {
    return other == word || other.starts_with(word + "=") || other.starts_with(word + "/");
  });
  std::error_code ignored;
  return uses > 1 || !std::filesystem::exists(word, ignored);
}

/// Takes a flag with several values whole, and a negative number as a value. Boost would read the
/// weight in `--feature _ IsA pet -1` as a flag.
std::vector<po::option> take_values(const std::vector<Flag>& flags,
                                    const std::vector<std::string>& all_words,
                                    std::vector<std::string>& words) {
  const std::string first = words.front();
  const auto take = [&](const std::string& key, std::ptrdiff_t skip, std::ptrdiff_t count) {
    std::vector<po::option> options;
    for (auto i = skip; i < skip + count; ++i) options.emplace_back(key, std::vector{words[i]});
    words.erase(words.begin(), words.begin() + skip + count);
    return options;
  };
  if (first.starts_with('-') && parse_number(first)) return take("", 0, 1);
  const auto flag =
      std::ranges::find_if(flags, [&](const Flag& f) { return first == "--" + f.name; });
  if (flag == flags.end() || flag->values.empty()) return {};
  if (flag->values == optional_name) {
    if (words.size() > 1 && is_name_not_path(words[1], all_words)) return take(flag->name, 1, 1);
    words.erase(words.begin());
    return {po::option(flag->name, {"true"})};
  }
  const auto is_flag = [](const std::string& word) {
    return word.size() > 1 && word.starts_with('-') && !parse_number(word);
  };
  const bool open_ended = flag->values.ends_with("...");
  const auto wanted = open_ended ? 1 : std::ranges::count(flag->values, ' ') + 1;
  const auto stop = std::find_if(words.begin() + 1, words.end(), [&](const std::string& word) {
    return open_ended ? is_flag(word) : word.starts_with("--");
  });
  const auto available = stop - words.begin() - 1;
  if (available < wanted) fail<UsageError>("{} needs {}", first, flag->values);
  return take(flag->name, 1, open_ended ? available : wanted);
}

}  // namespace

std::vector<Flag> all_flags(const Command& command) {
  std::vector<Flag> flags = command.flags;
  flags.push_back({"json", "", "print the result as JSON"});
  flags.push_back({"quiet", "", "print no progress or notes", 'q'});
  flags.push_back({"help", "", "show this help", 'h'});
  return flags;
}

Arguments parse_arguments(const Command& command, const std::vector<std::string>& words) {
  const std::vector<Flag> flags = all_flags(command);
  po::options_description known;
  for (const Flag& flag : flags) {
    const std::string names = flag.letter != 0 ? flag.name + "," + flag.letter : flag.name;
    known.add_options()(names.c_str(), new po::untyped_value(flag.values.empty()));
  }
  std::vector<po::option> options;
  try {
    options =
        po::command_line_parser(words)
            .options(known)
            .style(po::command_line_style::unix_style ^ po::command_line_style::allow_guessing)
            .extra_style_parser([&](auto& rest) { return take_values(flags, words, rest); })
            .run()
            .options;
  } catch (const po::error& error) {
    fail<UsageError>("{}; see `blendspace {} --help`", error.what(), command.name);
  }
  Arguments arguments;
  for (const po::option& option : options) {
    auto& values =
        option.string_key.empty() ? arguments.positional : arguments.flags[option.string_key];
    values.insert(values.end(), option.value.begin(), option.value.end());
  }
  return arguments;
}

const std::string& model_argument(const Arguments& arguments, std::size_t least, std::size_t most) {
  const std::vector<std::string>& words = arguments.positional;
  if (words.size() <= least)
    fail<UsageError>("{} is missing; --help shows the arguments",
                     words.empty() ? "the model" : "a path");
  if (words.size() - 1 > most)
    fail<UsageError>("'{}' is one argument too many; --help shows the arguments", words[most + 1]);
  return words.front();
}

std::shared_ptr<const Model> open_model(const Arguments& arguments) {
  return arguments.model ? arguments.model
                         : std::make_shared<const Model>(arguments.positional.at(0));
}

std::vector<std::string> Arguments::values(const std::string& flag) const {
  return has(flag) ? flags.at(flag) : std::vector<std::string>();
}

std::optional<std::string> Arguments::value(const std::string& flag) const {
  if (!has(flag) || flags.at(flag).empty()) return std::nullopt;
  return flags.at(flag).back();
}

std::optional<Index> Arguments::integer(const std::string& flag, Index least) const {
  const auto text = value(flag);
  if (!text) return std::nullopt;
  return recipe::detail::parse_count(flag, *text, least);
}

std::optional<double> Arguments::number(const std::string& flag) const {
  const auto text = value(flag);
  if (!text) return std::nullopt;
  return recipe::detail::parse_real(flag, *text, recipe::Range::any);
}

}  // namespace blendspace::cli
