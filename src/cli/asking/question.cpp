#include "cli/asking/question.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "cli/batch.hpp"
#include "core/log.hpp"
#include "core/strings.hpp"
#include "text/labels.hpp"

namespace blendspace::cli {
namespace {

Json document_of(const std::vector<std::string>& query, const Reply& reply) {
  Json json{{"query", query}, {"results", reply.results}, {"warnings", reply.warnings}};
  if (reply.error) json["error"] = *reply.error;
  return json;
}

void ask_pending(const Model& model, std::span<Reply> replies) {
  std::vector<SimilarQuestion> questions;
  for (const Reply& reply : replies) {
    if (reply.pending) questions.push_back(*reply.pending);
  }
  const std::vector<Answer<Match>> answers = model.ask(questions);
  auto next = answers.begin();
  for (Reply& reply : replies) {
    if (reply.pending) reply = reply_of(*next++);
  }
}

/// One question that fails does not end a batch, unless it shows that the model is damaged.
Reply reply_or_error(const std::function<Reply()>& ask) {
  try {
    return ask();
  } catch (const Damaged&) {
    throw;
  } catch (const Error& error) {
    return {.error = error.what()};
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
               const Model& model, const Arguments& common)
      : command_(command),
        ask_(ask),
        columns_of_(columns_of),
        model_(model),
        common_(common),
        columns_(columns_of(model, common)) {
    columns_.insert(columns_.begin(), "query");
  }

  std::string heading() const { return has_header() ? header_line(columns_) : ""; }

  BatchPart operator()(std::span<const std::string> lines) const {
    std::vector<Reply> replies;
    replies.reserve(lines.size());
    for (const std::string& line : lines) replies.push_back(reply_to(line));
    ask_pending(model_, replies);
    BatchPart part;
    for (std::size_t i = 0; i < lines.size(); ++i) add(fields_in(lines[i]), replies[i], part);
    return part;
  }

 private:
  bool has_header() const { return common_.has("header") && !common_.has("json"); }

  Reply reply_to(const std::string& line) const {
    return reply_or_error([&] {
      const Arguments arguments = with_line(command_, common_, fields_in(line));
      if (has_header() &&
          !std::ranges::equal(columns_of_(model_, arguments), std::span(columns_).subspan(1)))
        fail<UsageError>(
            "its flags would change the columns of --header; give them for the whole batch");
      return ask_(model_, arguments);
    });
  }

  void add(const std::vector<std::string>& query, const Reply& reply, BatchPart& part) const {
    const std::string words = join(query, " ");
    const std::string asked = text::is_utf8(words) ? text::clean_label(words) : "?";
    if (reply.error) part.failures.push_back(fmt::format("{}: {}", asked, *reply.error));
    if (common_.has("json")) {
      part.text += json_line(document_of(query, reply));
      return;
    }
    for (const std::string& warning : reply.warnings)
      part.warnings.push_back(fmt::format("{}: {}", asked, warning));
    Json rows = Json::array();
    for (const Json& result : reply.results)
      rows.emplace_back(Json{{"query", asked}}).update(result);
    if (reply.error && !has_header())
      rows.push_back({{"query", asked}, {"status", "error"}, {"error", *reply.error}});
    part.text += has_header() ? in_columns(rows, columns_) : tabulated(rows);
  }

  const Command& command_;
  const Ask& ask_;
  const ColumnsOf& columns_of_;
  const Model& model_;
  const Arguments& common_;
  Columns columns_;
};

/// Prints a line of JSON for each of `Arguments::queries`.
void answer_queries(const Ask& ask, const Model& model, Arguments arguments) {
  const std::vector<std::vector<std::string>> queries =
      std::exchange(arguments.queries, {}).value();
  std::vector<Reply> replies;
  Progress progress("asking");
  for (const std::vector<std::string>& query : queries) {
    progress.update(static_cast<double>(replies.size()), static_cast<double>(queries.size()));
    arguments.positional = query;
    replies.push_back(reply_or_error([&] { return ask(model, arguments); }));
  }
  ask_pending(model, replies);
  for (std::size_t q = 0; q < queries.size(); ++q)
    print_result(json_line(document_of(queries[q], replies[q])));
}

void run_question(const Command& command, const Ask& ask, const ColumnsOf& columns_of,
                  Arguments arguments, const Ranks& ranks) {
  model_argument(arguments, 0, any_number);
  top_of(arguments);
  ranks.agree([&] { arguments.model = open_model(arguments); });
  arguments.positional.erase(arguments.positional.begin());
  const Model& model = *arguments.model;
  if (arguments.queries) return answer_queries(ask, model, arguments);
  if (const auto batch = arguments.value("batch")) {
    const BatchAnswers answers(command, ask, columns_of, model, arguments);
    return run_batch(ranks, *batch, answers.heading(), std::cref(answers));
  }
  ranks.on_first([&] {
    Reply reply = ask(model, arguments);
    // Alone, a question that fails ends the command.
    if (const std::optional<SimilarQuestion> pending = reply.pending)
      reply = reply_of(model.ask(*pending));
    for (const std::string& warning : reply.warnings) log::warn(warning);
    print_result(arguments.has("json")
                     ? json_line(document_of(arguments.positional, reply))
                     : table_for(arguments, reply.results, columns_of(model, arguments)));
  });
}

}  // namespace

ColumnsOf scores_by(const std::string& key) {
  return [key](const Model& /*model*/, const Arguments& /*arguments*/) {
    return Columns{key, "score"};
  };
}

Command question(Command command, Ask ask, ColumnsOf columns_of) {
  command.flags.push_back(header_flag);
  command.flags.push_back({"top", "N", "how many results (default: 10)"});
  command.flags.push_back(
      {"batch", "FILE", "a query a line, its arguments split by tabs; - for standard input"});
  command.launch = Launch::for_batch;
  command.run = [command, ask = std::move(ask), columns_of = std::move(columns_of)](
                    const Arguments& arguments, const Ranks& ranks) {
    run_question(command, ask, columns_of, arguments, ranks);
  };
  return command;
}

Json listed(const std::vector<Match>& matches, const char* key) {
  Json rows = Json::array();
  for (const auto& [label, score] : matches) rows.push_back({{key, label}, {"score", score}});
  return rows;
}

Reply reply_of(const Answer<Match>& answer, const char* key) {
  return {listed(answer.results, key), answer.warnings, answer.error};
}

}  // namespace blendspace::cli
