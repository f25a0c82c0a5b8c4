#pragma once

#include <nlohmann/json.hpp>

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace blendspace::commands {

/// A number, a text or a truth value; a list of values; or values by name, in order.
using Value = nlohmann::ordered_json;

/// The names of a list's columns. `support.score` is a member of the objects in the list `support`.
using ColumnNames = std::vector<std::string>;

/// The answer to one question.
struct Results {
  std::vector<Value> rows = {};
  std::vector<std::string> warnings = {};
  /// Only in a batch, which one question does not fail.
  std::optional<std::string> error = {};
};

/// A command's answer, as the first rank has it: a list, or a record, or nothing. A command that
/// gives a record also gives the list or the text that is printed for it without --json.
struct Reply : Results {
  /// Adds to the list, and drains.
  void add(Results more);
  /// A list whose rows all have the same members.
  void set_table(std::vector<Value> table);

  ColumnNames headings;
  Value record;
  std::string text;
  /// A caller may take the rows, warnings and text away as they come, so that nobody need hold a
  /// long list.
  std::function<void(Reply&)> drain = [](Reply& /*reply*/) {};
};

/// `{query, results, warnings}`, and the `error` if there is one.
Value document_of(const std::vector<std::string>& query, Results results);

/// One line of JSON, with its line break.
std::string json_line(const Value& value);

/// A string as it is, a number to six digits, and a list between commas.
std::string plain(const Value& value);

/// To pass a value between ranks.
std::string packed(const Value& value);
Value unpacked(std::string_view bytes);

}  // namespace blendspace::commands
