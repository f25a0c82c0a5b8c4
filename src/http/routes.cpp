#include "http/http.hpp"

#include "core/log.hpp"
#include "core/strings.hpp"

namespace blendspace::http {
namespace {

constexpr Index most_results = 1000;

/// Only a model that is served in place can be.
constexpr const char* overwritten =
    "the model's file is being written over; ask again when it is whole";

std::string as_parameter(const std::string& name) { return "'" + name + "'"; }

[[noreturn]] void refuse_parameter(const commands::Command& command, const std::string& name) {
  if (const commands::Argument* argument = command.argument(name);
      argument != nullptr && argument->takes_rows)
    fail<UsageError>("no request can name a file; POST the rows of '{}' in a JSON body", name);
  if (command.argument(name) != nullptr || name == "batch")
    fail<UsageError>("'{}' is not served, and no request can name a file; use the program for it",
                     name);
  std::vector<std::string> known;
  for (const commands::Argument& each : command.arguments) {
    if (each.is_served()) known.push_back(each.name);
  }
  fail<UsageError>("{} has no option '{}'; it takes {}", command.name, name, join(known, ", "));
}

std::string json_of(const commands::Request& request) {
  // The answer carries its warnings, so they need not fill the server's log.
  std::vector<std::string> warnings;
  const log::Capture capture(warnings);
  commands::Reply reply;
  commands::run(request, reply);
  return commands::json_line(reply.record.is_null() ? document_of(request.words, std::move(reply))
                                                    : std::move(reply.record));
}

}  // namespace

const commands::Command& served_command(const std::string& name) {
  std::vector<std::string> names;
  for (const commands::Command& command : commands::all_commands()) {
    if (!command.is_served) continue;
    if (command.name == name) return command;
    names.push_back(command.name);
  }
  throw Refusal(
      404, fmt::format("'{}' is no command of this server; it has {}", name, join(names, ", ")));
}

commands::Request request_of(const commands::Command& command, const Parameters& given,
                             Tables tables) {
  commands::Request request(command, as_parameter);
  for (auto& named : tables) {
    request.frames.push_back(input::hold(std::move(named.second)));
    request.set(*command.argument(named.first), {request.frames.back()->path()});
  }
  for (const auto& [name, values] : given) {
    if (name == "arg") request.words = values;
    if (name == "arg" || name == "json") continue;
    const commands::Argument* argument = command.argument(name);
    if (argument == nullptr || !argument->is_served() || argument->takes_rows)
      refuse_parameter(command, name);
    request.set(*argument, {values.begin(), values.end()});
  }
  for (const char* count : {"top", "documents"}) {
    if (request.integer(count) > most_results)
      fail<UsageError>("{} is past the server's limit of {}; ask for fewer", count, most_results);
  }
  return request;
}

std::string answer_from(ServedModel& served, commands::Request request) {
  const ServedModel::Now now = served.now();
  if (now.file->is_overwritten()) throw Refusal(unavailable, overwritten);
  request.opened = now.model;
  const std::string path = now.file->path();
  try {
    const std::string quoted = commands::json_line(served.name());
    return renamed_in(json_of(request), path, quoted.substr(1, quoted.rfind('"') - 1));
  } catch (const Error& error) {
    const std::string message = renamed_in(error.what(), path, served.name());
    if (error.exit_code() == UsageError::code) throw UsageError(message);
    if (dynamic_cast<const Damaged*>(&error) == nullptr) throw InputError(message);
    if (now.file->is_overwritten()) throw Refusal(unavailable, overwritten);
    served.note_damage(*now.model, message);
    throw Damaged(message);
  }
}

commands::Value health_of(ServedModel& served) {
  const auto [model, file, problem, damage] = served.now();
  const std::string error = file->is_overwritten() ? overwritten : damage;
  const ModelSummary& about = model->summary();
  commands::Value health{{"status", error.empty() ? "ok" : "failing"},
                         {"name", served.name()},
                         {"model_id", about.model_id},
                         {"method", model->method()},
                         {"rows", about.rows},
                         {"rank", about.rank},
                         {"sources", about.sources},
                         {"has_assertions", !about.relations.empty()},
                         {"has_documents", about.has_documents},
                         {"has_topics", about.has_topics},
                         {"has_text", about.has_text},
                         {"is_learned", about.is_learned}};
  if (!problem.empty()) health["warnings"].push_back("still serving the earlier model: " + problem);
  if (!error.empty()) health["error"] = error;
  return health;
}

}  // namespace blendspace::http
