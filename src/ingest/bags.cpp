#include "ingest/terms.hpp"

#include <algorithm>

#include "core/strings.hpp"

namespace blendspace::ingest {
namespace {

class HolderCounter {
 public:
  explicit HolderCounter(std::span<const std::string> phrases) : counts(phrases.size(), 0) {
    for (const std::string& phrase : phrases) {
      std::vector<LocalIndex>& own = phrases_.emplace_back();
      for (const std::string& stem : split(phrase, ' ')) own.push_back(stems_.add(stem).first);
      starting_with_.resize(stems_.strings().size());
      starting_with_[own.front()].push_back(phrases_.size() - 1);
    }
    is_present_.assign(stems_.strings().size(), false);
  }

  void add(const Records& corpus, Among among) {
    const text::Analyser analyser(corpus.analysis.stem, {});
    Interner words;
    std::vector<LocalIndex> stems_of_words;
    for (std::size_t d = 0; d < corpus.texts.size(); ++d) {
      if (among == Among::bags && !is_bag(corpus.texts.values[d])) continue;
      std::vector<LocalIndex> present;
      for_each_listed_word(corpus.texts.values[d], [&](std::string_view word, bool /*adjoins*/) {
        const auto [id, is_new] = words.add(word);
        if (is_new) stems_of_words.push_back(stems_.find(analyser.stem_of(word)));
        const LocalIndex stem = stems_of_words[id];
        if (stem == Interner::vacant || is_present_[stem]) return;
        is_present_[stem] = true;
        present.push_back(stem);
      });
      tally(present);
    }
  }

  std::vector<Index> counts;

 private:
  void tally(const std::vector<LocalIndex>& present) {
    for (const LocalIndex first : present) {
      for (const std::size_t p : starting_with_[first]) {
        if (std::ranges::all_of(phrases_[p], [&](LocalIndex stem) { return is_present_[stem]; }))
          ++counts[p];
      }
    }
    for (const LocalIndex stem : present) is_present_[stem] = false;
  }

  Interner stems_;
  std::vector<std::vector<LocalIndex>> phrases_;
  std::vector<std::vector<std::size_t>> starting_with_;
  std::vector<bool> is_present_;
};

}  // namespace

void sort_words(StringTable& texts) {
  StringTable bags;
  bags.bytes.reserve(texts.bytes.size() + texts.size());
  std::vector<std::string_view> words;
  std::string bag;
  for (std::size_t d = 0; d < texts.size(); ++d) {
    words.clear();
    for_each_listed_word(texts[d],
                         [&](std::string_view word, bool /*adjoins*/) { words.push_back(word); });
    if (!std::ranges::is_sorted(words)) std::ranges::sort(words);
    bag.clear();
    for (const std::string_view word : words) bag.append(word).append("\t");
    bags.push_back(bag);
  }
  texts = std::move(bags);
}

std::vector<Index> count_holders(parallel::Comm comm, const std::vector<Records*>& corpora,
                                 std::span<const std::string> phrases, Among among) {
  if (phrases.empty()) return {};
  std::vector<Index> counts;
  comm.agree([&] {
    HolderCounter counter(phrases);
    for (const Records* corpus : corpora) counter.add(*corpus, among);
    counts = std::move(counter.counts);
  });
  comm.reduce_in_place(counts);
  return counts;
}

}  // namespace blendspace::ingest
