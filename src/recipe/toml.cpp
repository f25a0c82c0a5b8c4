#include <toml++/toml.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "core/error.hpp"
#include "core/strings.hpp"
#include "recipe/recipe.hpp"

namespace blendspace::recipe {
namespace {

constexpr Index recipe_version = 1;
constexpr std::uintmax_t largest_recipe = 64 << 20;

/// toml++ descends by recursion into the parts of a dotted key. A recipe's own have three at most.
constexpr int most_key_parts = 32;
constexpr std::size_t most_sources = 10'000;

void refuse_deep_keys(std::string_view toml, const std::string& origin) {
  Index line = 1;
  int parts = 1;
  char closing = 0;
  for (std::size_t i = 0; i < toml.size(); ++i) {
    const char c = toml[i];
    if (c == '\n') {
      ++line;
      parts = 1;
      closing = 0;
    } else if (closing != 0) {
      i += closing == '"' && c == '\\' ? 1 : 0;
      if (c == closing) closing = 0;
    } else if (c == '"' || c == '\'' || c == '#') {
      closing = c == '#' ? '\n' : c;
    } else if (c == ',' || c == '=') {
      parts = 1;
    } else if (c == '.' && ++parts > most_key_parts) {
      fail<UsageError>(
          "{}:{}: a key has more than {} dotted parts, which is the limit; write tables as "
          "[source.NAME]",
          origin, line, most_key_parts);
    }
  }
}

/// A table's entries in the order of the file; toml++ sorts them by key.
using TomlEntries = std::vector<std::pair<std::string, const toml::node*>>;

class TomlReader {
 public:
  TomlReader(std::string origin, std::filesystem::path folder)
      : origin_(std::move(origin)), folder_(std::move(folder)) {}

  Recipe read(const toml::table& top) const {
    if (top["version"].value<Index>() != recipe_version) {
      fail<UsageError>("{}: this program reads recipes that say `version = {}` at the top", origin_,
                       recipe_version);
    }
    Recipe recipe;
    Source for_all;
    for (const auto& [key, node] : entries(top)) {
      if (key == "version" || key == "source" || key == "bridge") continue;
      if (!apply(build_options(), recipe, key, *node))
        require(source_options(), for_all, key, *node);
    }
    if (const toml::node* sources = top.get("source")) {
      for (const auto& [name, node] : entries(*sources)) {
        if (recipe.sources.size() == most_sources)
          refuse(*node,
                 fmt::format("the limit is {} sources; give several paths one name", most_sources));
        recipe.sources.push_back(read_source(name, *node, for_all));
      }
    }
    if (const toml::node* bridges = top.get("bridge")) {
      for (const auto& [name, node] : entries(*bridges)) {
        recipe.bridges.push_back(read_bridge(name, *node));
      }
    }
    recipe.source_defaults = for_all;
    return recipe;
  }

 private:
  [[noreturn]] void refuse(const toml::node& node, std::string_view cause) const {
    fail<UsageError>("{}:{}: {}", origin_, node.source().begin.line, cause);
  }

  TomlEntries entries(const toml::node& node) const {
    if (!node.is_table())
      refuse(node, "expected a table such as [source.NAME] or [bridge.\"A:B\"]");
    TomlEntries result;
    for (const auto& [key, value] : *node.as_table()) result.emplace_back(key.str(), &value);
    std::ranges::sort(result, [](const auto& a, const auto& b) {
      return a.second->source().begin < b.second->source().begin;
    });
    return result;
  }

  std::string scalar(const toml::node& node) const {
    if (const auto* text = node.as_string()) return text->get();
    if (const auto* whole = node.as_integer()) return detail::show(whole->get());
    if (const auto* real = node.as_floating_point()) return detail::show(real->get());
    if (const auto* truth = node.as_boolean()) return detail::show(truth->get());
    refuse(node, "expected a string, a number, true or false");
  }

  std::vector<std::string> scalars(const toml::node& node) const {
    if (!node.is_array()) return {scalar(node)};
    std::vector<std::string> items;
    for (const toml::node& item : *node.as_array()) items.push_back(scalar(item));
    return items;
  }

  std::string located(const std::string& path) const {
    return path.empty() || is_frame(path) ? path : (folder_ / path).string();
  }

  template <class Owner>
  bool apply(const Options<Owner>& options, Owner& owner, const std::string& key,
             const toml::node& node) const {
    const auto option = std::ranges::find(options, key, &Option<Owner>::name);
    if (option == options.end()) return false;
    std::string value = option->type == ValueType::list ? join(scalars(node), ",") : scalar(node);
    if (option->is_path(located(value))) value = located(value);
    try {
      option->set(owner, value);
    } catch (const UsageError& error) {
      refuse(node, error.what());
    }
    return true;
  }

  template <class Owner>
  void require(const Options<Owner>& options, Owner& owner, const std::string& key,
               const toml::node& node) const {
    if (apply(options, owner, key, node)) return;
    refuse(node, fmt::format("unknown key '{}' here; keys are named as the flags of `blendspace "
                             "build --help`, and those for the whole build come before any table",
                             key));
  }

  Source read_source(const std::string& name, const toml::node& table, Source source) const {
    if (!is_source_name(name)) refuse(table, "a source's name is letters, digits, _ and -");
    source.name = name;
    for (const auto& [key, node] : entries(table)) {
      if (key == "path" || key == "paths") {
        add_paths(*node, source.reading.paths);
      } else if (key == "skip") {
        add_paths(*node, source.reading.skipped);
      } else if (key == "change" && node->is_array_of_tables()) {
        for (const toml::node& change : *node->as_array())
          source.changes.push_back(read_change(change));
      } else {
        require(source_options(), source, key, *node);
      }
    }
    return source;
  }

  void add_paths(const toml::node& node, std::vector<std::string>& paths) const {
    for (const std::string& path : scalars(node)) paths.push_back(located(path));
  }

  Change read_change(const toml::node& table) const {
    Change change{.removes = table.as_table()->contains("remove")};
    for (const auto& [key, node] : entries(table)) {
      if (key == (change.removes ? "remove" : "add")) {
        add_paths(*node, change.files.paths);
      } else {
        require(file_options(), change.files, key, *node);
      }
    }
    if (change.files.paths.empty()) refuse(table, "a change needs `add = PATH` or `remove = PATH`");
    return change;
  }

  Bridge read_bridge(const std::string& name, const toml::node& table) const {
    std::optional<Bridge> bridge = bridge_named(name);
    if (!bridge) refuse(table, "a bridge is named after its two sources, as [bridge.\"A:B\"]");
    for (const auto& [key, node] : entries(table)) require(bridge_options(), *bridge, key, *node);
    return *bridge;
  }

  std::string origin_;
  std::filesystem::path folder_;
};

std::string toml_string(const std::string& text) {
  std::ostringstream out;
  out << toml::toml_formatter(toml::value(text), toml::format_flags::allow_unicode_strings);
  return out.str();
}

std::string toml_array(std::vector<std::string> items) {
  for (std::string& item : items) item = toml_string(item);
  return "[" + join(items, ", ") + "]";
}

template <class Owner>
std::string toml_keys(const Options<Owner>& options, const Owner& owner) {
  std::string text;
  for (const Option<Owner>& option : options) {
    std::string value = option.get(owner);
    if (value.empty()) continue;
    if (option.type == ValueType::list) {
      value = toml_array(split(value, ','));
    } else if (option.type != ValueType::flag && option.type != ValueType::number) {
      value = toml_string(value);
    }
    text += fmt::format("{} = {}\n", option.name, value);
  }
  return text;
}

}  // namespace

Recipe from_toml(std::string_view toml, const std::string& origin, const std::string& folder) {
  refuse_deep_keys(toml, origin);
  try {
    return TomlReader(origin, folder).read(toml::parse(toml));
  } catch (const toml::parse_error& error) {
    fail<UsageError>("{}:{}: not valid TOML: {}", origin, error.source().begin.line,
                     error.description());
  }
}

Recipe read_recipe(const std::string& path) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) fail("cannot read the recipe {}: {}; check the path", path, error.message());
  if (size > largest_recipe) fail("{} is over 64 MB; --recipe takes a small TOML file", path);
  std::ifstream file(path, std::ios::binary);
  if (!file) fail("cannot read the recipe {}; check its permissions", path);
  const std::string toml(std::istreambuf_iterator<char>(file), {});
  Recipe recipe = from_toml(toml, path, std::filesystem::path(path).parent_path());
  recipe.file = path;
  return recipe;
}

std::string to_toml(const Recipe& recipe) {
  std::string text = fmt::format("version = {}\n", recipe_version);
  text += toml_keys(build_options(), recipe);
  for (const Source& source : recipe.sources) {
    text +=
        fmt::format("\n[source.{}]\npath = {}\n", source.name, toml_array(source.reading.paths));
    if (!source.reading.skipped.empty())
      text += fmt::format("skip = {}\n", toml_array(source.reading.skipped));
    text += toml_keys(source_options(), source);
    for (const Change& change : source.changes) {
      text += fmt::format("\n[[source.{}.change]]\n{} = {}\n{}", source.name,
                          change.removes ? "remove" : "add", toml_array(change.files.paths),
                          toml_keys(file_options(), change.files));
    }
  }
  for (const Bridge& bridge : recipe.bridges) {
    text +=
        fmt::format("\n[bridge.\"{}\"]\n{}", bridge.name(), toml_keys(bridge_options(), bridge));
  }
  return text;
}

}  // namespace blendspace::recipe
