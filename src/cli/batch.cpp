#include "cli/cli.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <deque>
#include <fstream>
#include <iostream>

#include "commands/question.hpp"
#include "core/log.hpp"
#include "core/strings.hpp"
#include "input/fields.hpp"
#include "input/lines.hpp"
#include "input/pipes.hpp"
#include "text/labels.hpp"

namespace blendspace::cli {
namespace {

using commands::Request;
using commands::Results;
using commands::Value;

class QueryLines {
 public:
  explicit QueryLines(const std::string& path) {
    if (path == "-" || path == "/dev/stdin") {
      if ((fcntl(STDIN_FILENO, F_GETFL) & O_ACCMODE) == O_WRONLY)
        fail(
            "cannot read queries from standard input, which is closed; pipe them in, or give "
            "--batch a file");
      // Gives std::cin a buffer, which shows whether more lines are waiting.
      std::ios::sync_with_stdio(false);
    } else if (input::is_pipe(path)) {
      pipe_.open(path);
      stream_ = &pipe_;
    } else {
      file_.emplace(path);
    }
  }

  /// Up to `most` lines, each with its line break. Empty at the end.
  std::string next(std::size_t most) {
    while (waiting_.empty() && read_more(most)) {
    }
    std::string block;
    for (; most > 0 && !waiting_.empty(); --most, waiting_.pop_front())
      block += waiting_.front() + "\n";
    return block;
  }

 private:
  void add(std::string_view line) {
    if (line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (!trimmed(line).empty()) waiting_.emplace_back(line);
  }

  bool read_more(std::size_t most) {
    if (file_) {
      if (!file_->next_chunk()) return false;
      file_->for_each_in_chunk([&](std::string_view line) { add(line); });
      return true;
    }
    for (std::string line; std::getline(*stream_, line);) {
      add(line);
      if (waiting_.size() >= most || stream_->rdbuf()->in_avail() <= 0) return true;
    }
    if (!stream_->eof())
      fail("cannot read the queries: {}; pipe them in, or give --batch a file",
           std::strerror(errno));
    return false;
  }

  std::optional<input::Lines> file_;
  std::ifstream pipe_;
  std::istream* stream_ = &std::cin;
  std::deque<std::string> waiting_;
};

/// The fields between a line's tabs. One that was printed in quotes or with a guard is as it was.
std::vector<std::string> fields_in(const std::string& line) {
  std::vector<std::string> fields = split(line, '\t');
  input::FieldSplitter splitter('\t');
  for (std::string& field : fields) {
    if (!field.starts_with('"') && !field.starts_with('\'')) continue;
    const std::vector<std::string_view>& read = splitter.split(field);
    if (!read.empty()) field = std::string(read.front());
  }
  return fields;
}

/// A line's fields are words, whatever they look like, unless one is a flag of the command.
Request with_fields(Request request, const std::vector<std::string>& fields) {
  const commands::Command& command = request.command();
  const bool has_flags = std::ranges::any_of(fields, [&](std::string_view field) {
    return field.starts_with("--") && command.argument(field.substr(2)) != nullptr;
  });
  add_to(request, has_flags ? parse(command, fields) : CommandLine{fields});
  return request;
}

commands::ColumnNames batch_headings(const Request& request) {
  commands::ColumnNames headings = request.command().headings(request);
  headings.insert(headings.begin(), "query");
  return headings;
}

void add_results(const Request& common, const commands::ColumnNames& headings,
                 const std::vector<std::string>& query, Results results, BatchPart& part) {
  const std::string words = join(query, " ");
  const std::string asked = text::is_utf8(words) ? text::clean_label(words) : "?";
  if (results.error) part.failures.push_back(fmt::format("{}: {}", asked, *results.error));
  if (common.is_for_data()) {
    part.text += commands::json_line(document_of(query, std::move(results)));
    return;
  }
  for (const std::string& warning : results.warnings)
    part.warnings.push_back(fmt::format("{}: {}", asked, warning));
  std::vector<Value> rows;
  for (const Value& result : results.rows)
    rows.emplace_back(Value{{"query", asked}}).update(result);
  if (results.error && !common.has_header())
    rows.push_back({{"query", asked}, {"status", "error"}, {"error", *results.error}});
  part.text += table_of(rows, headings, common.form);
}

}  // namespace

BatchPart answer_lines(const Request& common, std::span<const std::string> lines) {
  const commands::ColumnNames headings = batch_headings(common);
  std::vector<Request> requests;
  // For each line, whether it makes no request, and why.
  std::vector<Results> refusals;
  for (const std::string& line : lines) {
    refusals.push_back(commands::results_or_error([&] {
      Request request = with_fields(common, fields_in(line));
      if (common.has_header() && batch_headings(request) != headings)
        fail<UsageError>(
            "its flags would change the columns of --header; give them for the whole batch");
      requests.push_back(std::move(request));
      return Results();
    }));
  }
  std::vector<Results> answers = commands::ask_all(requests);
  auto next = answers.begin();
  BatchPart part;
  for (std::size_t i = 0; i < lines.size(); ++i)
    add_results(common, headings, fields_in(lines[i]),
                std::move(refusals[i].error ? refusals[i] : *next++), part);
  return part;
}

void run_batch(const Request& common, const std::string& path) {
  constexpr std::size_t lines_per_rank = 256;
  constexpr Index most_listed_failures = 20;

  const commands::Ranks& ranks = *common.ranks;
  ranks.agree([&] { common.model(); });
  std::optional<QueryLines> source;
  ranks.on_first([&] {
    source.emplace(path);
    if (common.has_header()) print_now(header_line(batch_headings(common)));
  });
  Index asked = 0;
  Index failed = 0;
  while (true) {
    std::string block;
    ranks.on_first([&] { block = source->next(lines_per_rank * ranks.size()); });
    std::vector<std::string> lines = split(ranks.broadcast(block), '\n');
    lines.pop_back();
    if (lines.empty()) break;
    asked += std::ssize(lines);

    const auto edge = [&](int rank) { return lines.size() * rank / ranks.size(); };
    BatchPart mine;
    ranks.agree([&] {
      mine = answer_lines(
          common, {lines.data() + edge(ranks.rank()), lines.data() + edge(ranks.rank() + 1)});
    });
    for (const std::string& warning : ranks.all_gather(mine.warnings)) log::warn(warning);
    for (const std::string& failure : ranks.all_gather(mine.failures)) {
      if (++failed <= most_listed_failures) log::warn(failure);
    }
    const std::string all = join(ranks.all_gather({mine.text}), "");
    ranks.on_first([&] { print_now(all); });
  }
  if (failed > 0)
    log::warn(
        fmt::format("{} of {} failed", with_commas(failed), counted(asked, "query", "queries")));
}

}  // namespace blendspace::cli
