#include "commands/command.hpp"

#include <algorithm>
#include <array>

#include "commands/question.hpp"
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

#if !BLENDSPACE_CAN_BUILD
std::unique_ptr<Ranks> start_ranks() { return nullptr; }
std::unique_ptr<Ranks> borrow_ranks(std::optional<int> /*communicator*/) { return nullptr; }
#endif

const Command& command_named(const std::string& name, std::span<const Command> among) {
  const auto command = std::ranges::find(among, name, &Command::name);
  if (command != among.end()) return *command;
  fail<UsageError>("there is no command '{}'{}; `blendspace --help` lists them", name,
                   BLENDSPACE_CAN_BUILD ? "" : " in this program, which was built for asking only");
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

Command with_filters(Command command) {
  command.arguments.insert(
      command.arguments.end(),
      {arg::rows("among", "only the concepts on its lines may be answers"),
       arg::text("type", "CLASS", "only those that the base puts in this class, or a narrower one"),
       arg::text("prefix", "TEXT", "only those whose label or id starts so"),
       arg::list("type-relations", "A,B,...",
                 "the relations that --type follows (default: those of the build)")});
  return command;
}

void answer(const Request& request, Reply& reply) {
  reply.headings = request.command().headings(request);
  reply.add(request.command().ask(request));
}

Results results_or_error(const std::function<Results()>& ask) {
  try {
    return ask();
  } catch (const Damaged&) {
    throw;
  } catch (const Error& error) {
    return {.error = error.what()};
  }
}

std::vector<Results> ask_all(std::span<const Request> requests) {
  if (requests.empty()) return {};
  const Command& command = requests.front().command();
  if (command.ask_together && std::ranges::none_of(requests, &Request::has_own_model))
    return command.ask_together(requests);
  std::vector<Results> all;
  for (const Request& request : requests)
    all.push_back(results_or_error([&] { return command.ask(request); }));
  return all;
}

std::vector<std::string> Argument::choices() const {
  const std::string words = values.substr(values.find(']') + 1);
  const bool has_placeholder = lower_ascii(words) != words;
  if (has_placeholder || words.find('|') == std::string::npos) return {};
  return split(words, '|');
}

}  // namespace blendspace::commands
