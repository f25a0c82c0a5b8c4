#pragma once

#include <nlohmann/json.hpp>

#include <optional>
#include <string>
#include <vector>

namespace blendspace::commands {

/// A number, a text or a truth value; a list of values; or values by name, in order.
using Value = nlohmann::ordered_json;

/// The names of a list's columns. `support.score` is a member of the objects in the list `support`.
using Headings = std::vector<std::string>;

/// The answer to one question.
struct Results {
  std::vector<Value> rows = {};
  std::vector<std::string> warnings = {};
  /// Only in a batch, which one question does not fail.
  std::optional<std::string> error = {};
};

/// Takes a command's answer, on the first rank: a list of rows, or one record, or text. A long list
/// goes through it row by row, so that nobody need hold it.
class Reply {
 public:
  virtual ~Reply() = default;

  /// Starts a list.
  virtual void begin(Headings headings) = 0;
  virtual void add(Value row) = 0;
  /// A warning that belongs to the list.
  virtual void warn(const std::string& warning) = 0;
  virtual void record(Value value) = 0;
  virtual void text(const std::string& printed) = 0;

  void add_all(Results results);
  /// A record as the list that is printed for it. All rows have the same members.
  void table(std::vector<Value> rows);
};

/// Holds an answer, for a caller in this process. It logs the warnings too.
struct Collector final : Reply {
  void begin(Headings given) override { headings = std::move(given); }
  void add(Value row) override { results.rows.push_back(std::move(row)); }
  void warn(const std::string& warning) override;
  void record(Value value) override { whole = std::move(value); }
  void text(const std::string& printed) override;

  /// None unless it is a list.
  Headings headings;
  Results results;
  /// The record or the text, or else null.
  Value whole;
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
