#include "query/space/axes.hpp"

#include <algorithm>
#include <span>
#include <vector>

#include "core/listener.hpp"

namespace blendspace::query {

std::vector<AxisItems> axes(const Session& session, Index count, Index top) {
  constexpr Index coherent_words = 10;
  const model::Model& model = session.model;
  count = std::min<Index>(count, std::ssize(model.values));
  std::vector<Best> high(count, Best(std::max(top, coherent_words)));
  std::vector<Best> low(count, Best(top));
  std::vector<Best> documents(count, Best(top));
  const auto scan = [&](model::Kind kind, auto visit) {
    Space::Reader reader(session.space);
    for (const Item item : session.space.table(kind).items()) {
      check_in();
      const std::span<const float> factor = reader.factor(item);
      for (Index l = 0; l < count; ++l) visit(l, item, factor[l]);
    }
  };
  scan(model::Kind::concept_label, [&](Index l, Item item, float x) {
    if (x > 0) high[l].offer(item, x);
    if (x < 0) low[l].offer(item, -x);
  });
  if (session.corpus.exists() && model.has_column_factors)
    scan(model::Kind::document, [&](Index l, Item item, float x) { documents[l].offer(item, x); });
  std::vector<AxisItems> all;
  for (Index l = 0; l < count; ++l) {
    AxisItems& ends = all.emplace_back(
        AxisItems{model.values[l], high[l].take(), low[l].take(), documents[l].take()});
    for (Scored& each : ends.low) each.score = -each.score;
    if (model.has_topics() && model.has_cells && session.corpus.exists()) {
      std::vector<Item> words;
      for (Index i = 0; i < std::min(coherent_words, std::ssize(ends.high)); ++i)
        words.push_back(ends.high[i].item);
      ends.coherence = session.corpus.coherence(words);
    }
    ends.high.resize(std::min(std::ssize(ends.high), top));
  }
  return all;
}

}  // namespace blendspace::query
