#include <algorithm>

#include "core/error.hpp"
#include "core/log.hpp"
#include "query/space/concepts.hpp"
#include "query/text/topics.hpp"

namespace blendspace::query {
namespace {

/// Calls `visit(axis, item, coordinate)` for the first `count` axes.
template <class Visit>
void for_each_coordinate(const Session& session, model::Kind kind, Index count, Visit visit) {
  Space::Reader reader(session.space);
  for (const Item item : session.space.table(kind).items()) {
    check_in();
    const std::span<const float> factor = reader.factor(item);
    for (Index l = 0; l < count; ++l) visit(l, item, factor[l]);
  }
}

void add_ends(const Session& session, Index top, std::vector<AxisItems>& all) {
  std::vector<Best> high(all.size(), Best(top));
  std::vector<Best> low(all.size(), Best(top));
  for_each_coordinate(session, model::Kind::concept_label, std::ssize(all),
                      [&](Index l, Item item, float x) {
                        if (x > 0) high[l].offer(item, x);
                        if (x < 0) low[l].offer(item, -x);
                      });
  for (std::size_t l = 0; l < all.size(); ++l) {
    all[l].high = high[l].take();
    all[l].low = low[l].take();
    for (Scored& each : all[l].low) each.score = -each.score;
  }
}

void add_topics(const Session& session, const AxesQuestion& question, std::vector<AxisItems>& all) {
  const model::StoredModel& model = session.model;
  const auto words =
      topic_words(session, std::ssize(all), std::max<Index>(question.top, coherent_words),
                  word_order_named(model, question.ranking));
  const auto phrases = topic_phrases(session, std::ssize(all), question.top / 2 + question.top % 2);
  for (std::size_t t = 0; t < all.size(); ++t) {
    all[t].high.assign(words[t].begin(),
                       words[t].begin() + std::min(std::ssize(words[t]), question.top));
    all[t].phrases = phrases[t];
  }
  if (!model.has_cells || !session.corpus.exists()) return;
  const Cooccurrences cooccurrences(model, words);
  for (std::size_t t = 0; t < all.size(); ++t) all[t].coherence = cooccurrences.coherence(t);
}

void add_documents(const Session& session, Index top, std::vector<AxisItems>& all) {
  std::vector<Best> best(all.size(), Best(top));
  const VectorTable& documents = session.space.table(model::Kind::document);
  const std::span<const float> norms = documents.norms();
  for_each_coordinate(session, model::Kind::document, std::ssize(all),
                      [&](Index l, Item item, float x) {
                        if (norms[documents.place_of(item)] > 0) best[l].offer(item, x);
                      });
  for (std::size_t l = 0; l < all.size(); ++l) all[l].documents = best[l].take();
}

}  // namespace

std::vector<AxisItems> axes(const Session& session, const AxesQuestion& question) {
  const model::StoredModel& model = session.model;
  if (!model.has_topics() && !question.ranking.empty())
    fail<UsageError>("--ranking orders the words of topics, and {} has none; leave it out",
                     model.file.path());
  const Index rank = std::ssize(model.values);
  std::vector<AxisItems> all;
  for (Index l = 0; l < std::min(rank, question.count.value_or(rank)); ++l)
    all.push_back({model.values[l]});
  if (model.has_topics()) {
    add_topics(session, question, all);
  } else {
    add_ends(session, question.top, all);
  }
  const Index documents = question.documents.value_or(question.top);
  if (session.corpus.exists() && model.has_column_factors && documents > 0)
    add_documents(session, documents, all);
  return all;
}

}  // namespace blendspace::query
