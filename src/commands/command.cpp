#include "commands/command.hpp"

#include <algorithm>
#include <utility>

#include "commands/request.hpp"
#include "core/error.hpp"
#include "core/strings.hpp"

namespace blendspace::commands {

#define COMMAND(name) Command name##_command();
#include "commands/commands.def"
#undef COMMAND

const std::vector<Command>& all_commands() {
  static const std::vector<Command> all{
#define COMMAND(name) name##_command(),
#include "commands/commands.def"
#undef COMMAND
  };
  return all;
}

#if !CAN_BUILD
std::unique_ptr<Ranks> start_ranks() { return nullptr; }
std::unique_ptr<Ranks> borrow_ranks(std::optional<int> /*communicator*/) { return nullptr; }
#endif

const Command& command_named(const std::string& name, std::span<const Command> among) {
  const auto command = std::ranges::find(among, name, &Command::name);
  if (command != among.end()) return *command;
  fail<UsageError>("there is no command '{}'{}; `blendspace --help` lists them", name,
                   CAN_BUILD ? "" : " in this program, which was built for asking only");
}

const Argument* Command::argument(std::string_view wanted) const {
  const auto found = std::ranges::find(arguments, wanted, &Argument::name);
  return found != arguments.end() ? &*found : nullptr;
}

void run(const Request& request, Reply& reply) {
  const Command& command = request.command();
  if (command.takes == Takes::nothing) request.allow_words(0);
  if (command.takes == Takes::files && request.words.empty())
    fail<UsageError>("a path is missing; --help shows the arguments");
  command.run(request, reply);
}

std::vector<std::string> Argument::choices() const {
  const std::string words = values.substr(values.find(']') + 1);
  const bool has_placeholder = lower_ascii(words) != words;
  if (has_placeholder || words.find('|') == std::string::npos) return {};
  return split(words, '|');
}

namespace arg {
namespace {

template <class T>
Argument with_usual(Argument argument, const std::optional<T>& usual) {
  if (!usual) return argument;
  argument.help += fmt::format(" (default: {})", *usual);
  argument.usual = *usual;
  return argument;
}

}  // namespace

Argument flag(std::string name, std::string help) {
  return {std::move(name), Argument::Type::flag, "", std::move(help)};
}

Argument integer(std::string name, std::string help, std::optional<Index> usual, Index least) {
  return with_usual({std::move(name), Argument::Type::integer, "N", std::move(help), {}, least},
                    usual);
}

Argument real(std::string name, std::string help, std::optional<double> usual, std::string values) {
  return with_usual({std::move(name), Argument::Type::real, std::move(values), std::move(help)},
                    usual);
}

Argument text(std::string name, std::string values, std::string help, std::string usual) {
  return with_usual({std::move(name), Argument::Type::text, std::move(values), std::move(help)},
                    usual.empty() ? std::nullopt : std::optional(std::move(usual)));
}

Argument list(std::string name, std::string values, std::string help) {
  return {std::move(name), Argument::Type::list, std::move(values), std::move(help)};
}

Argument file(std::string name, std::string help, std::string values) {
  return {std::move(name), Argument::Type::file, std::move(values), std::move(help)};
}

Argument local(Argument argument) {
  argument.is_local = true;
  return argument;
}

}  // namespace arg
}  // namespace blendspace::commands
