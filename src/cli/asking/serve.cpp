#include <algorithm>
#include <array>

#include "cli/asking/commands.hpp"
#include "cli/output.hpp"
#include "http/served_model.hpp"
#include "cli/embedded.hpp"
#include "core/log.hpp"
#include "report/report.hpp"
#include "http/service.hpp"

namespace blendspace::cli {
namespace {

/// Those whose arguments are words. The others read or write files.
constexpr std::array served_commands{"info",    "similar", "related", "known",    "predict",
                                     "analogy", "axes",    "search",  "recommend"};
constexpr Index most_results = 1000;

/// It is a list of what is allowed, so that a new flag which names a file is not served by mistake.
bool is_served(const Flag& flag) {
  constexpr std::array allowed{"top",       "not",      "in",      "kind",     "ranking",
                               "senses-of", "new",      "explain", "evidence", "feature",
                               "count",     "category", "rules",   "documents"};
  return std::ranges::count(allowed, flag.name) > 0;
}

server::Endpoint endpoint_of(const Command& command) {
  server::Endpoint endpoint{command.name, command.summary,
                            command.usage.substr(std::min(command.usage.size(), sizeof "MODEL"))};
  for (const Flag& flag : command.flags) {
    if (is_served(flag)) endpoint.flags.push_back({flag.name, flag.values, flag.help});
  }
  return endpoint;
}

/// Only a model that is served in place can be.
constexpr const char* overwritten =
    "the model's file is being written over; ask again when it is whole";

/// Runs a command on the served model. What it says calls that by its name, not by its path.
std::string run_on(ServedModel& served, const Command& command, Arguments arguments) {
  const ServedModel::Now now = served.now();
  if (now.file->is_overwritten()) throw server::Refusal(server::unavailable, overwritten);
  arguments.model = now.model;
  const std::string path = now.file->path();
  try {
    const std::string quoted = json_line(served.name());
    return renamed_in(run_for_json(command, std::move(arguments)), path,
                      quoted.substr(1, quoted.rfind('"') - 1));
  } catch (const Error& error) {
    const std::string message = renamed_in(error.what(), path, served.name());
    if (error.exit_code() == UsageError::code) throw UsageError(message);
    if (dynamic_cast<const Damaged*>(&error) == nullptr) throw InputError(message);
    if (now.file->is_overwritten()) throw server::Refusal(server::unavailable, overwritten);
    served.note_damage(*now.model, message);
    throw Damaged(message);
  }
}

std::string answer_query(const server::Query& query, ServedModel& served) {
  const Command& command = command_named(query.endpoint);
  Arguments arguments{{"MODEL"}, query.flags};
  arguments.positional.insert(arguments.positional.end(), query.arguments.begin(),
                              query.arguments.end());
  arguments.flags.erase("json");
  for (const Flag& flag : command.flags) {
    if (!is_served(flag) && arguments.has(flag.name))
      fail<UsageError>("--{} is not served, and no request can name a file; use the program for it",
                       flag.name);
  }
  for (const char* count : {"top", "documents"}) {
    if (arguments.integer(count, 0) > most_results)
      fail<UsageError>("{} is past the server's limit of {}; ask for fewer", count, most_results);
  }
  // The answer carries its warnings, so they need not fill the server's log.
  std::vector<std::string> warnings;
  const log::Capture capture(warnings);
  return run_on(served, command, std::move(arguments));
}

server::Health health_of(ServedModel& served) {
  const auto [model, file, problem, damage] = served.now();
  const std::string error = file->is_overwritten() ? overwritten : damage;
  const ModelSummary& about = model->summary();
  Json health{{"status", error.empty() ? "ok" : "failing"},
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
  if (!problem.empty())
    health["warnings"] = Json::array({"still serving the earlier model: " + problem});
  if (!error.empty()) health["error"] = error;
  return {error.empty(), json_line(health)};
}

server::Settings settings_of(const Arguments& arguments) {
  constexpr Index last_port = 65535;
  constexpr double longest_limit = 86'400;
  server::Settings settings;
  const Index port = arguments.integer("port", 0).value_or(settings.port);
  const double limit = arguments.number("time-limit").value_or(settings.time_limit.count());
  if (port > last_port) fail<UsageError>("--port must be from 0 to {}", last_port);
  if (!(limit > 0 && limit <= longest_limit))
    fail<UsageError>("--time-limit must be above 0, and at most a day");
  return {arguments.text("host", settings.host), static_cast<int>(port),
          arguments.values("allow-host"), std::chrono::duration<double>(limit)};
}

void run_serve(const Arguments& arguments, const Ranks& /*ranks*/) {
  const std::string& path = model_argument(arguments);
  const server::Settings settings = settings_of(arguments);
  ServedModel served(path, arguments.has("in-place"));
  server::Service service{
      .version = version(),
      .answer = [&](const server::Query& query) { return answer_query(query, served); },
      .health = [&] { return health_of(served); },
      .page = report::explorer_page()};
  for (const char* name : served_commands)
    service.endpoints.push_back(endpoint_of(command_named(name)));
  server::serve(service, settings, [&](const std::string& address) {
    print_now(arguments.has("json") ? json_line({{"address", address}}) : address + "\n");
  });
}

}  // namespace

Command serve_command() {
  return {.name = "serve",
          .usage = "MODEL",
          .summary =
              "Answer questions over HTTP, and show an explorer in the browser.\nIt prints its "
              "address, and runs until TERM or Ctrl-C. "
              "GET /v1/COMMAND?arg=...&FLAG=... gives that\ncommand's JSON. To change the model, "
              "put another in its place.",
          .examples = {"blendspace serve model.h5 --port 8080"},
          .flags = {{"port", "N", "0 picks a free one (default: 8080)"},
                    {"host", "ADDRESS",
                     "where to listen; there are no passwords, so think before you leave loopback "
                     "(default: 127.0.0.1)"},
                    {"allow-host", "NAME",
                     "a name that clients may call the server by; may be repeated"},
                    {"time-limit", "SECONDS", "how long an answer may take (default: 10)"},
                    {"in-place", "",
                     "serve the file itself, not a copy in TMPDIR; replace it only with mv"}},
          .run = run_serve};
}

}  // namespace blendspace::cli
