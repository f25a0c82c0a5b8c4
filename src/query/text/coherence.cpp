#include <tsl/robin_map.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/log.hpp"
#include "query/text/topics.hpp"

namespace blendspace::query {

Cooccurrences::Cooccurrences(const model::StoredModel& model,
                             const std::vector<std::vector<Scored>>& topics, int part, int parts)
    : counts(place(topics.size(), 0, 0) + 1, 0.0) {
  // A topic, and a word's position in it.
  using TopWord = std::pair<std::size_t, std::size_t>;
  tsl::robin_map<model::Item, std::vector<TopWord>> top_words;
  for (std::size_t t = 0; t < topics.size(); ++t) {
    word_counts_.push_back(std::min(topics[t].size(), coherent_words));
    for (std::size_t a = 0; a < word_counts_[t]; ++a)
      top_words[topics[t][a].item].emplace_back(t, a);
  }
  std::vector<TopWord> present;
  const auto count_document = [&](std::span<const Index> rows) {
    present.clear();
    for (const Index row : rows) {
      if (const auto found = top_words.find(row); found != top_words.end())
        present.insert(present.end(), found->second.begin(), found->second.end());
    }
    std::ranges::sort(present);
    for (std::size_t i = 0; i < present.size(); ++i) {
      for (std::size_t j = i; j < present.size() && present[j].first == present[i].first; ++j)
        ++counts[place(present[i].first, present[i].second, present[j].second)];
    }
    ++counts.back();
  };
  for (std::size_t s = 0; s < model.description.sources.size(); ++s) {
    if (model.description.sources[s].content != model::Content::documents) continue;
    const model::StoredBlock& block = model.blocks[s];
    const Index documents = block.columns.size();
    for (Index d = documents * part / parts; d < documents * (part + 1) / parts; ++d) {
      check_in();
      count_document(block.rows.span(block.starts[d], block.starts[d + 1]));
    }
  }
}

double Cooccurrences::coherence(std::size_t topic) const {
  const auto share = [&](std::size_t a, std::size_t b) {
    return counts[place(topic, a, b)] / counts.back();
  };
  double sum = 0;
  int pairs = 0;
  for (std::size_t b = 0; b < word_counts_[topic]; ++b) {
    for (std::size_t a = 0; a < b; ++a, ++pairs) {
      const double both = share(a, b);
      if (both == 0 || both >= 1) {
        sum += both == 0 ? -1 : 1;
      } else {
        sum += std::log(both / (share(a, a) * share(b, b))) / -std::log(both);
      }
    }
  }
  return pairs > 0 ? sum / pairs : 0;
}

}  // namespace blendspace::query
