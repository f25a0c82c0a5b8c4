#include "cli/cli.hpp"

#include <boost/program_options/errors.hpp>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>

#include <algorithm>
#include <filesystem>

#include "core/strings.hpp"
#include "recipe/recipe.hpp"

namespace blendspace::cli {
namespace {

namespace po = boost::program_options;
using commands::Argument;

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
std::vector<po::option> take_values(const std::vector<Argument>& flags,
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
      std::ranges::find_if(flags, [&](const Argument& f) { return first == "--" + f.name; });
  if (flag == flags.end() || flag->values.empty()) return {};
  if (flag->values == Argument::optional_name) {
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

char letter_of(const Argument& flag) {
  static const std::map<std::string, char> letters{
      {"output", 'o'}, {"rank", 'k'}, {"quiet", 'q'}, {"help", 'h'}};
  return letters.contains(flag.name) ? letters.at(flag.name) : '\0';
}

std::vector<Argument> all_flags(const commands::Command& command) {
  namespace arg = commands::arg;
  std::vector<Argument> flags = command.arguments;
  if (command.ask)
    flags.push_back(
        arg::file("batch", "a query a line, its arguments split by tabs; - for standard input"));
  if (command.has_table)
    flags.push_back(
        arg::flag("header", "print TSV with a header and fixed columns, as pandas and R load it"));
  flags.push_back(arg::flag("json", "print the result as JSON"));
  flags.push_back(arg::flag("quiet", "print no progress or notes"));
  flags.push_back(arg::flag("help", "show this help"));
  return flags;
}

CommandLine parse(const commands::Command& command, const std::vector<std::string>& words) {
  const std::vector<Argument> flags = all_flags(command);
  po::options_description known;
  for (const Argument& flag : flags) {
    const char letter = letter_of(flag);
    const std::string names = letter != 0 ? flag.name + "," + letter : flag.name;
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
  CommandLine line;
  for (const po::option& option : options) {
    auto& values = option.string_key.empty() ? line.positional : line.flags[option.string_key];
    values.insert(values.end(), option.value.begin(), option.value.end());
  }
  return line;
}

void add_to(commands::Request& request, const CommandLine& line) {
  request.words.insert(request.words.end(), line.positional.begin(), line.positional.end());
  for (const auto& [name, values] : line.flags) {
    const Argument* argument = request.command().argument(name);
    if (argument == nullptr) continue;
    request.set(*argument, values.empty()
                               ? std::vector<commands::Scalar>{true}
                               : std::vector<commands::Scalar>(values.begin(), values.end()));
  }
}

commands::Request request_of(const commands::Command& command, const CommandLine& line,
                             bool is_terminal) {
  using commands::Form;
  commands::Request request(command);
  add_to(request, line);
  if (command.takes_model()) {
    if (request.words.empty()) fail<UsageError>("the model is missing; --help shows the arguments");
    request.model_path = request.words.front();
    request.words.erase(request.words.begin());
  }
  request.form = is_terminal ? Form::terminal : Form::pipe;
  if (line.has("header")) request.form = Form::header;
  if (line.has("json")) request.form = Form::data;
  return request;
}

}  // namespace blendspace::cli
