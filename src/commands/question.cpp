#include "commands/question.hpp"

namespace blendspace::commands {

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
  if (command.ask_together) return command.ask_together(requests);
  std::vector<Results> all;
  for (const Request& request : requests)
    all.push_back(results_or_error([&] { return command.ask(request); }));
  return all;
}

}  // namespace blendspace::commands
