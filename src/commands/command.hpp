#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "blendspace/blendspace.hpp"
#include "commands/ranks.hpp"
#include "core/index.hpp"

namespace blendspace::cli {

struct Flag {
  std::string name;
  /// A word for each value that it takes, such as "FILE" or "START RELATION END WEIGHT". Empty for
  /// a switch. One that ends in "..." takes all values up to the next flag.
  std::string values;
  std::string help;
  char letter = 0;
};

/// The `values` of a switch that is for all sources, or for the one that is named after it.
inline constexpr std::string_view optional_name = "[NAME]";

struct Arguments {
  std::vector<std::string> positional;
  /// Each flag that was given, with the values of all its occurrences in order.
  std::map<std::string, std::vector<std::string>> flags;

  /// For a caller in this process: the model that the first argument names, if it is open already,
  /// and the arguments of many questions, in place of --batch.
  std::shared_ptr<const Model> model = {};
  std::optional<std::vector<std::vector<std::string>>> queries = {};

  bool has(const std::string& flag) const { return flags.contains(flag); }
  std::vector<std::string> values(const std::string& flag) const;
  /// The last value. The typed ones throw UsageError for a value that does not fit.
  std::optional<std::string> value(const std::string& flag) const;
  std::string text(const std::string& flag, const std::string& otherwise = "") const {
    return value(flag).value_or(otherwise);
  }
  std::optional<Index> integer(const std::string& flag, Index least) const;
  std::optional<double> number(const std::string& flag) const;
};

/// When MPI is started for a command. Where it is not, a launcher's first process does the work.
enum class Launch { always, under_launcher, for_batch, never };

/// The help, the man page and shell completion are all made from these.
struct Command {
  std::string name;
  /// The arguments, such as "MODEL CONCEPT...".
  std::string usage;
  std::string summary;
  std::vector<std::string> examples;
  /// --help, --json and --quiet are added to these.
  std::vector<Flag> flags;
  Launch launch = Launch::never;
  /// Throws an Error to fail. Once MPI is started, it runs on every rank.
  std::function<void(const Arguments&, const Ranks&)> run;
};

/// The command's own flags, and those that every command has.
std::vector<Flag> all_flags(const Command& command);

/// @throws UsageError for an unknown or abbreviated flag, or a missing value.
Arguments parse_arguments(const Command& command, const std::vector<std::string>& words);

inline constexpr std::size_t any_number = ~std::size_t{0};
/// The first argument, which must be followed by `least` to `most` others.
const std::string& model_argument(const Arguments& arguments, std::size_t least = 0,
                                  std::size_t most = 0);

/// The model of the first argument.
std::shared_ptr<const Model> open_model(const Arguments& arguments);

/// None in a program that was built for asking only.
std::vector<Command> building_commands();
std::vector<Command> asking_commands();
/// Both.
const std::vector<Command>& all_commands();
/// @throws UsageError if there is none.
const Command& command_named(const std::string& name);

}  // namespace blendspace::cli
