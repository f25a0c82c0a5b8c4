#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "commands/reply.hpp"
#include "core/error.hpp"
#include "core/index.hpp"

/// Each command, described once. The command line, Python and HTTP take their options, their help
/// and their answers from here.
namespace blendspace::commands {

class Request;

using Scalar = std::variant<bool, Index, double, std::string>;

/// A flag on the command line, a keyword in Python, and a parameter over HTTP.
struct Argument {
  /// A `list` may be given several times. A `file` names one, or in Python is a table.
  enum class Type { flag, integer, real, text, list, file };

  /// The `values` of a flag that is for all sources, or for the one that is named after it.
  static constexpr std::string_view optional_name = "[NAME]";

  std::string name;
  Type type = Type::flag;
  /// A word for each value that it takes, such as "FILE", "START RELATION END WEIGHT" or "a|b". One
  /// that ends in "..." takes all values up to the next flag.
  std::string values;
  std::string help;
  std::optional<Scalar> usual = {};
  /// Of an integer.
  Index least = 0;
  /// Its values may be `NAME=VALUE` for one source, so they stay text.
  bool is_per_source = false;
  /// Whether it is for those alone who can reach the model's file anyway.
  bool is_local = false;
  /// Whether a request to the server may give this file's rows in its body.
  bool takes_rows = false;

  bool is_served() const { return takes_rows || (type != Type::file && !is_local); }
  /// The words of `values` if it is like "a|b|c", and otherwise none.
  std::vector<std::string> choices() const;
};

namespace arg {

/// The help then says what is usual.
template <class T>
Argument with_usual(Argument argument, const std::optional<T>& usual) {
  if (!usual) return argument;
  argument.help += fmt::format(" (default: {})", *usual);
  argument.usual = *usual;
  return argument;
}

inline Argument flag(std::string name, std::string help) {
  return {std::move(name), Argument::Type::flag, "", std::move(help)};
}

inline Argument integer(std::string name, std::string help, std::optional<Index> usual = {},
                        Index least = 1) {
  return with_usual({std::move(name), Argument::Type::integer, "N", std::move(help), {}, least},
                    usual);
}

inline Argument real(std::string name, std::string help, std::optional<double> usual = {},
                     std::string values = "X") {
  return with_usual({std::move(name), Argument::Type::real, std::move(values), std::move(help)},
                    usual);
}

inline Argument text(std::string name, std::string values, std::string help,
                     std::string usual = {}) {
  return with_usual({std::move(name), Argument::Type::text, std::move(values), std::move(help)},
                    usual.empty() ? std::nullopt : std::optional(std::move(usual)));
}

inline Argument list(std::string name, std::string values, std::string help) {
  return {std::move(name), Argument::Type::list, std::move(values), std::move(help)};
}

inline Argument file(std::string name, std::string help, std::string values = "FILE") {
  return {std::move(name), Argument::Type::file, std::move(values), std::move(help)};
}

inline Argument rows(std::string name, std::string help) {
  Argument argument = file(std::move(name), std::move(help));
  argument.takes_rows = true;
  return argument;
}

inline Argument local(Argument argument) {
  argument.is_local = true;
  return argument;
}

}  // namespace arg

/// What a command takes without a name, after the model if it takes one.
enum class Takes { nothing, words, files, sources };

/// When MPI is started for a command. Where it is not, a launcher's first process does the work.
/// One with `own_threads` gets neither MPI nor the threads of BLAS.
enum class Launch { never, own_threads, for_batch, under_launcher, always };

struct Command {
  std::string name;
  /// Such as "MODEL CONCEPT...".
  std::string usage;
  /// Its first line stands alone in the list of commands. A second may say more.
  std::string summary;
  std::vector<std::string> examples;
  std::vector<Argument> arguments = {};
  Takes takes = Takes::nothing;
  Launch launch = Launch::never;
  /// Whether it prints rows, to which --header can add a header.
  bool has_table = true;
  bool is_served = false;
  /// Throws an Error to fail. Once MPI is started, it runs on every rank.
  std::function<void(const Request&, Reply&)> run = {};

  /// A question has these too, so that many can be asked in a batch. See question.hpp.
  std::function<Results(const Request&)> ask = {};
  std::function<ColumnNames(const Request&)> headings = {};
  /// Optional, where that is faster than one by one. One that fails gets an `error`.
  std::function<std::vector<Results>(std::span<const Request>)> ask_together = {};

  bool takes_model() const { return usage.starts_with("MODEL"); }
  /// Null if it has none of that name.
  const Argument* argument(std::string_view wanted) const;
};

/// Those of commands.def.
const std::vector<Command>& all_commands();
/// @throws UsageError if there is none.
const Command& command_named(const std::string& name,
                             std::span<const Command> among = all_commands());

/// Checks that the request has what its command takes, and runs it.
void run(const Request& request, Reply& reply);

}  // namespace blendspace::commands
