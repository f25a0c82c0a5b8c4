#include "cli/asking/question.hpp"

#include "cli/asking/batch.hpp"
#include "cli/asking/ranks.hpp"
#include "core/log.hpp"
#include "core/strings.hpp"
#include "text/labels.hpp"

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace blendspace::cli {
namespace {

struct Reply {
  std::vector<std::string> query;
  Answer answer;
  std::vector<std::string> warnings;
  std::optional<std::string> error;
};

Json document_of(const Reply& reply) {
  Json json{
      {"query", reply.query}, {"results", reply.answer.results}, {"warnings", reply.warnings}};
  if (reply.error) json["error"] = *reply.error;
  return json;
}

void run_searches(const query::Session& session, std::span<Reply> replies) {
  std::vector<query::Search> searches;
  for (const Reply& reply : replies) {
    if (reply.answer.search) searches.push_back(*reply.answer.search);
  }
  const auto found = query::nearest(session.space, searches);
  auto next = found.begin();
  for (Reply& reply : replies) {
    if (reply.answer.search) reply.answer.results = listed(session.model, *next++);
  }
}

/// A line's fields are words, whatever they look like, unless one is a flag of the command.
Arguments with_line(const Command& command, Arguments arguments,
                    const std::vector<std::string>& fields) {
  const bool has_flags = std::ranges::any_of(command.flags, [&](const Flag& flag) {
    return std::ranges::count(fields, "--" + flag.name) > 0;
  });
  const Arguments own = has_flags ? parse_arguments(command, fields) : Arguments{fields};
  arguments.positional.insert(arguments.positional.end(), own.positional.begin(),
                              own.positional.end());
  for (const auto& [flag, values] : own.flags) arguments.flags[flag] = values;
  return arguments;
}

std::string batch_text(const Reply& reply) {
  const std::string asked =
      text::clean_label(text::is_utf8(join(reply.query, " ")) ? join(reply.query, " ") : "?");
  if (reply.error)
    return tabulated({{{"query", asked}, {"status", "error"}, {"error", *reply.error}}});
  for (const std::string& warning : reply.warnings)
    log::warn(fmt::format("{}: {}", asked, warning));
  Json rows = Json::array();
  for (const Json& result : reply.answer.results)
    rows.emplace_back(Json{{"query", asked}}).update(result);
  return tabulated(rows);
}

std::string answer_lines(const Command& command, const Ask& ask, query::Session& session,
                         const Arguments& common, std::span<const std::string> lines) {
  std::vector<Reply> replies;
  for (const std::string& line : lines) {
    Reply& reply = replies.emplace_back(Reply{split(line, '\t')});
    try {
      reply.answer = ask(session, with_line(command, common, reply.query));
    } catch (const Error& error) {
      reply.error = error.what();
    }
    reply.warnings = std::exchange(session.warnings, {});
  }
  run_searches(session, replies);
  std::string text;
  for (const Reply& reply : replies)
    text += common.has("json") ? json_line(document_of(reply)) : batch_text(reply);
  return text;
}

void run_question(const Command& command, const Ask& ask, Arguments arguments) {
  const Ranks ranks;
  const std::string path = model_argument(arguments, 0, any_number);
  arguments.positional.erase(arguments.positional.begin());
  top_of(arguments);
  std::optional<query::Session> opened;
  ranks.agree([&] { opened.emplace(path); });
  query::Session& session = opened.value();
  if (const auto batch = arguments.value("batch")) {
    return run_batch(ranks, *batch, [&](std::span<const std::string> lines) {
      return answer_lines(command, ask, session, arguments, lines);
    });
  }
  ranks.on_first([&] {
    Reply reply{arguments.positional, ask(session, arguments), session.warnings};
    run_searches(session, {&reply, 1});
    for (const std::string& warning : reply.warnings) log::warn(warning);
    fmt::print("{}", arguments.has("json") ? json_line(document_of(reply))
                                           : tabulated(reply.answer.results));
  });
}

}  // namespace

Command question(Command command, Ask ask) {
  command.flags.push_back({"top", "N", "how many results (default: 10)"});
  command.flags.push_back(
      {"batch", "FILE", "a query a line, its arguments split by tabs; - for standard input"});
  command.launch = Launch::for_batch;
  command.run = [command, ask = std::move(ask)](const Arguments& arguments) {
    run_question(command, ask, arguments);
  };
  return command;
}

Json listed(const model::Model& model, const std::vector<query::Scored>& found, const char* key) {
  Json rows = Json::array();
  for (const auto& [item, score] : found)
    rows.push_back({{key, model::readable(model.label(item))}, {"score", score}});
  return rows;
}

}  // namespace blendspace::cli
