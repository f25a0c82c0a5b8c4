#include "cli/batch.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <deque>
#include <fstream>
#include <functional>
#include <iostream>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/output.hpp"
#include "core/log.hpp"
#include "core/strings.hpp"
#include "input/fields.hpp"
#include "input/lines.hpp"
#include "input/pipes.hpp"

namespace blendspace::cli {
namespace {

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

}  // namespace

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

void run_batch(const Ranks& ranks, const std::string& path, const std::string& heading,
               const std::function<BatchPart(std::span<const std::string>)>& answer) {
  constexpr std::size_t lines_per_rank = 256;
  constexpr Index most_listed_failures = 20;

  std::optional<QueryLines> source;
  ranks.on_first([&] {
    source.emplace(path);
    print_now(heading);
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
      mine = answer({lines.data() + edge(ranks.rank()), lines.data() + edge(ranks.rank() + 1)});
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
