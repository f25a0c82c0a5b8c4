#include "model/older/gaps.hpp"
#include "query/space/concepts.hpp"
#include "query/text/search.hpp"
#include "report/layout.hpp"
#include "report/parts.hpp"

namespace blendspace::report {
namespace {

constexpr Index listed_axes = 50;
constexpr Index listed_ends = 8;
constexpr Index listed_topics = 200;
constexpr Index listed_words = 15;
constexpr Index listed_documents = 5;
constexpr Index attracting_topics = 6;
constexpr float room_for_a_topic = 0.6F;

/// By the Hellinger distance of their words' probabilities.
NeighbourLists neighbouring_topics(const query::Session& session, std::size_t count) {
  std::vector<query::Vector> overlaps(count, query::Vector(count, 0.0F));
  query::Vector roots(count);
  query::Space::Reader reader(session.space);
  for (const query::Item word : session.space.table(model::Kind::concept_label).items()) {
    std::ranges::transform(reader.factor(word).first(count), roots.begin(),
                           [](float probability) { return std::sqrt(probability); });
    for (std::size_t t = 0; t < count; ++t) query::add_scaled(roots[t], roots, overlaps[t]);
  }
  NeighbourLists lists(count);
  for (std::size_t t = 0; t < count; ++t) {
    // Where each attracts most of the others, none can keep its distance.
    Best best(std::clamp<Index>(std::ssize(lists) / 5, 1, attracting_topics));
    for (std::size_t other = 0; other < count; ++other) {
      if (other != t) best.offer(static_cast<Index>(other), overlaps[t][other]);
    }
    for (const Scored& each : best.take()) lists[t].push_back(each.item);
  }
  return lists;
}

Json topic_documents(const query::Session& session, const query::AxisItems& topic) {
  std::string words;
  for (const Scored& word : topic.high) words.append(session.model.label(word.item)).append(" ");
  Json rows = Json::array();
  for (const auto& [item, share] : topic.documents) {
    Json& row = rows.emplace_back(Json{{"id", short_label(session.model, item)}, {"score", share}});
    if (!session.kept_text.exists()) continue;
    const Excerpt excerpt =
        query::excerpts(session, std::array{session.model.label(item)}, words).front();
    row.update({{"title", shortened(excerpt.title)},
                {"snippet", excerpt.snippet},
                {"matched", excerpt.matched}});
  }
  return rows;
}

}  // namespace

Json axis_ends(const query::Session& session) {
  const auto labels = [&](const std::vector<Scored>& found) {
    Json list = Json::array();
    for (const Scored& each : found) list.push_back(short_label(session.model, each.item));
    return list;
  };
  Json all = Json::array();
  for (const query::AxisItems& ends :
       query::axes(session, {.count = listed_axes, .top = listed_ends, .documents = 0}))
    all.push_back({{"high", labels(ends.high)}, {"low", labels(ends.low)}});
  return all;
}

Json topic_browser(const query::Session& session) {
  const std::vector<query::AxisItems> topics = query::axes(
      session, {.count = listed_topics, .top = listed_words, .documents = listed_documents});
  std::vector<Point> places = lay_out({neighbouring_topics(session, topics.size())});
  make_room(places, room_for_a_topic);
  const bool shows_phrases = model::older::may_hand_on_phrases(
      session.model.file, session.model.recipe, session.model.description);
  Json all = Json::array();
  for (std::size_t t = 0; t < topics.size(); ++t) {
    const query::AxisItems& topic = topics[t];
    Json words = Json::array();
    for (const auto& [item, probability] : topic.high)
      words.push_back({{"label", short_label(session.model, item)}, {"score", probability}});
    Json phrases = Json::array();
    for (const Match& phrase : topic.phrases) {
      if (shows_phrases) phrases.push_back(shortened(phrase.label));
    }
    all.push_back({{"x", on_page(places[t].x)},
                   {"y", on_page(places[t].y)},
                   {"coherence", topic.coherence ? Json(*topic.coherence) : Json()},
                   {"words", words},
                   {"phrases", phrases},
                   {"documents", topic_documents(session, topic)}});
  }
  return all;
}

}  // namespace blendspace::report
