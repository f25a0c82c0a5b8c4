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

/// Answers the lines of --batch.
class BatchAnswers {
 public:
  BatchAnswers(const Command& command, const Ask& ask, const ColumnsOf& columns_of,
               query::Session& session, const Arguments& common)
      : command_(command),
        ask_(ask),
        columns_of_(columns_of),
        session_(session),
        common_(common),
        columns_(columns_of(session.model, common)) {
    columns_.insert(columns_.begin(), "query");
  }

  std::string heading() const { return has_header() ? header_line(columns_) : ""; }

  BatchPart operator()(std::span<const std::string> lines) const {
    std::vector<Reply> replies;
    replies.reserve(lines.size());
    for (const std::string& line : lines) replies.push_back(reply_to(line));
    run_searches(session_, replies);
    BatchPart part;
    for (const Reply& reply : replies) add(reply, part);
    return part;
  }

 private:
  bool has_header() const { return common_.has("header") && !common_.has("json"); }

  Reply reply_to(const std::string& line) const {
    Reply reply{split(line, '\t')};
    try {
      const Arguments arguments = with_line(command_, common_, reply.query);
      if (has_header() && !std::ranges::equal(columns_of_(session_.model, arguments),
                                              std::span(columns_).subspan(1)))
        fail<UsageError>(
            "its flags would change the columns of --header; give them for the whole batch");
      reply.answer = ask_(session_, arguments);
    } catch (const Damaged&) {
      throw;
    } catch (const Error& error) {
      reply.error = error.what();
    }
    reply.warnings = std::exchange(session_.warnings, {});
    return reply;
  }

  void add(const Reply& reply, BatchPart& part) const {
    const std::string asked =
        text::clean_label(text::is_utf8(join(reply.query, " ")) ? join(reply.query, " ") : "?");
    if (reply.error) part.failures.push_back(fmt::format("{}: {}", asked, *reply.error));
    if (common_.has("json")) {
      part.text += json_line(document_of(reply));
      return;
    }
    for (const std::string& warning : reply.warnings)
      part.warnings.push_back(fmt::format("{}: {}", asked, warning));
    Json rows = Json::array();
    for (const Json& result : reply.answer.results)
      rows.emplace_back(Json{{"query", asked}}).update(result);
    if (reply.error && !has_header())
      rows.push_back({{"query", asked}, {"status", "error"}, {"error", *reply.error}});
    part.text += has_header() ? in_columns(rows, columns_) : tabulated(rows);
  }

  const Command& command_;
  const Ask& ask_;
  const ColumnsOf& columns_of_;
  query::Session& session_;
  const Arguments& common_;
  Columns columns_;
};

void run_question(const Command& command, const Ask& ask, const ColumnsOf& columns_of,
                  Arguments arguments) {
  const Ranks ranks;
  const std::string path = model_argument(arguments, 0, any_number);
  arguments.positional.erase(arguments.positional.begin());
  top_of(arguments);
  std::optional<query::Session> opened;
  ranks.agree([&] { opened.emplace(path); });
  query::Session& session = opened.value();
  if (const auto batch = arguments.value("batch")) {
    const BatchAnswers answers(command, ask, columns_of, session, arguments);
    return run_batch(ranks, *batch, answers.heading(), std::cref(answers));
  }
  ranks.on_first([&] {
    Reply reply{arguments.positional, ask(session, arguments), session.warnings};
    run_searches(session, {&reply, 1});
    for (const std::string& warning : reply.warnings) log::warn(warning);
    fmt::print("{}", arguments.has("json") ? json_line(document_of(reply))
                                           : table_for(arguments, reply.answer.results,
                                                       columns_of(session.model, arguments)));
  });
}

}  // namespace

ColumnsOf scores_by(const std::string& key) {
  return [key](const model::Model& /*model*/, const Arguments& /*arguments*/) {
    return Columns{key, "score"};
  };
}

Command question(Command command, Ask ask, ColumnsOf columns_of) {
  command.flags.push_back(header_flag);
  command.flags.push_back({"top", "N", "how many results (default: 10)"});
  command.flags.push_back(
      {"batch", "FILE", "a query a line, its arguments split by tabs; - for standard input"});
  command.launch = Launch::for_batch;
  command.run = [command, ask = std::move(ask),
                 columns_of = std::move(columns_of)](const Arguments& arguments) {
    run_question(command, ask, columns_of, arguments);
  };
  return command;
}

Json listed(const model::Model& model, const std::vector<Scored>& found, const char* key) {
  Json rows = Json::array();
  for (const auto& [item, score] : found)
    rows.push_back({{key, model::readable(model.label(item))}, {"score", score}});
  return rows;
}

}  // namespace blendspace::cli
