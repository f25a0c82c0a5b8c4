#include "cli/asking/batch.hpp"

#include "core/strings.hpp"
#include "input/lines.hpp"

#include <deque>
#include <iostream>

#include <functional>
#include <iostream>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace blendspace::cli {
namespace {

class QueryLines {
 public:
  explicit QueryLines(const std::string& path) {
    if (path != "-" && path != "/dev/stdin") {
      file_.emplace(path);
    } else {
      // Gives std::cin a buffer, which shows whether more lines are waiting.
      std::ios::sync_with_stdio(false);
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
    for (std::string line; std::getline(std::cin, line);) {
      add(line);
      if (waiting_.size() >= most || std::cin.rdbuf()->in_avail() <= 0) return true;
    }
    return false;
  }

  std::optional<input::Lines> file_;
  std::deque<std::string> waiting_;
};

}  // namespace

void run_batch(const Ranks& ranks, const std::string& path,
               const std::function<std::string(std::span<const std::string>)>& answer) {
  constexpr std::size_t lines_per_rank = 256;
  std::optional<QueryLines> source;
  ranks.on_first([&] { source.emplace(path); });
  while (true) {
    std::string block;
    ranks.on_first([&] { block = source->next(lines_per_rank * ranks.size()); });
    std::vector<std::string> lines = split(ranks.broadcast(block), '\n');
    lines.pop_back();
    if (lines.empty()) return;
    const auto edge = [&](int rank) { return lines.size() * rank / ranks.size(); };
    std::string mine;
    ranks.agree([&] {
      mine = answer({lines.data() + edge(ranks.rank()), lines.data() + edge(ranks.rank() + 1)});
    });
    const std::string all = join(ranks.all_gather({mine}), "");
    ranks.on_first([&] {
      fmt::print("{}", all);
      std::fflush(stdout);
    });
  }
}

}  // namespace blendspace::cli
