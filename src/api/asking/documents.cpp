#include <algorithm>
#include <set>

#include "api/asking/state.hpp"
#include "evaluate/new_items.hpp"
#include "evaluate/text.hpp"
#include "query/space/concepts.hpp"
#include "query/space/nearest.hpp"
#include "query/text/search.hpp"

namespace blendspace {
namespace {

/// The heaviest categories with all above them, each parent before its children.
std::vector<CategoryWeight> tree_of(const model::CategoryTree& tree, const query::Classified& found,
                                    Index top) {
  const query::Vector& weights = found.weights;
  Best best(top);
  for (Index c = 0; c < std::ssize(weights); ++c) {
    if (weights[c] > 0) best.offer(c, weights[c]);
  }
  std::vector<Index> wanted;
  for (const Scored& each : best.take()) wanted.push_back(each.item);
  wanted.insert(wanted.end(), found.labels.begin(), found.labels.end());
  std::vector<Index> shown;
  for (const Index category : wanted) {
    for (const Index c : tree.lineage(category)) {
      if (std::ranges::count(shown, c) == 0) shown.push_back(c);
    }
  }
  std::ranges::stable_sort(shown, std::greater(), [&](Index c) { return weights[c]; });

  std::vector<CategoryWeight> rows;
  std::set<Index> listed;
  const std::function<void(Index)> add_children = [&](Index parent) {
    for (const Index c : shown) {
      const bool is_child =
          parent < 0 ? tree.parents[c].empty() : std::ranges::count(tree.parents[c], parent) > 0;
      if (!is_child || !listed.insert(c).second) continue;
      rows.push_back({tree.ids[c], tree.names[c], tree.levels[c], weights[c],
                      parent < 0 ? std::nullopt : std::optional(tree.ids[parent]),
                      std::ranges::count(found.labels, c) > 0});
      add_children(c);
    }
  };
  add_children(-1);
  return rows;
}

}  // namespace

std::vector<std::pair<std::string, std::string>> read_queries(const std::string& path) {
  const input::PipeScope pipes(1);
  return evaluate::read_queries(path);
}

Answer<Match> Model::ask(const SearchQuestion& question) const {
  const query::SearchOptions options{query::ranking_named(question.ranking), question.unlike,
                                     question.category, question.source, checked_top(question.top)};
  return state_->answer([&](query::Session& session) {
    if (!question.allows_unknown || !session.corpus.analyse(question.text).counts.empty())
      return labelled(session.model, query::search(session, question.text, options));
    session.warnings.emplace_back("the model knows no word of the query");
    return std::vector<Match>();
  });
}

Answer<Match> Model::ask(const RecommendQuestion& question) const {
  const query::SearchOptions options{query::ranking_named(question.ranking), "", question.category,
                                     question.source, checked_top(question.top)};
  return state_->answer([&](query::Session& session) {
    return labelled(session.model, recommend(session, question.liked, options));
  });
}

Answer<Excerpt> Model::ask(const ExcerptQuestion& question) const {
  return state_->answer([&](query::Session& session) {
    return query::excerpts(session, question.ids, question.text);
  });
}

Answer<PlacedItem> Model::ask(const InferQuestion& question) const {
  return state_->answer([&](query::Session& session) {
    const NewItem& item = question.item;
    const query::Placement placed = session.placer.place(item);
    const query::Vector direction = placed.direction(session.model);
    PlacedItem result{item.label, placed.coordinates, placed.unexplained, placed.unknown};
    for (const query::Item found : placed.concepts)
      result.concepts.push_back(session.model.label(found));
    const bool is_document = item.kind == NewItem::Kind::document;
    const bool has_neighbours =
        !is_document || session.model.has_column_factors || !session.model.has_topics();
    if (placed.unexplained >= 1 || query::norm(direction) == 0) {
      session.warnings.push_back("nothing that the model knows is said of " + item.label);
    } else if (!placed.concepts.empty() && question.top != 0) {
      result.similar = labelled(
          session.model, nearest(session.space, around_sentence(session, placed.concepts, direction,
                                                                checked_top(question.top))));
    } else if (has_neighbours && question.top != 0) {
      const query::Search search{is_document ? model::Kind::document : model::Kind::concept_label,
                                 query::any_source,
                                 direction,
                                 {},
                                 checked_top(question.top)};
      result.similar = labelled(session.model, nearest(session.space, search));
    }
    return std::vector{result};
  });
}

Answer<CategoryWeight> Model::ask(const ClassifyQuestion& question) const {
  return state_->answer([&](query::Session& session) {
    const model::CategoryTree& tree = session.categories.tree();
    const query::Classified found =
        session.categories.classify(session.placer.bag_of(question.document));
    std::vector<CategoryWeight> rows = tree_of(tree, found, checked_top(question.top));
    if (rows.empty()) {
      session.warnings.push_back("the model knows no word of document " + question.document.label);
    } else if (found.labels.empty() && !question.closest) {
      session.warnings.push_back(fmt::format(
          "document {} fits no category; --closest lists the nearest", question.document.label));
      rows.clear();
    }
    return rows;
  });
}

Answer<NewItem> Model::read_new_items(const InputFiles& files, int part, int parts) const {
  if (part < 0 || part >= parts) fail<UsageError>("part must be at least 0, and below parts");
  const input::PipeScope pipes(parts);
  return state_->answer([&](query::Session& session) {
    return evaluate::read_new_items(session, evaluate::reading_like(session, files), part, parts);
  });
}

}  // namespace blendspace
