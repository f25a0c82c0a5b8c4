#include <algorithm>
#include <map>
#include <numeric>

#include "core/log.hpp"
#include "query/space/closeness.hpp"
#include "report/layout.hpp"
#include "report/parts.hpp"

namespace blendspace::report {
namespace {

using query::Item;
constexpr std::size_t mapped_concepts = 2000;
constexpr Index attracting_neighbours = 20;
constexpr std::size_t listed_neighbours = 10;
constexpr Index most_clusters = 32;
/// Enough to tell dots apart after zooming in, and too little to mix up their neighbours.
constexpr float room_for_a_dot = 0.12F;

/// For each source, how many cells it has in each row. A slim copy has none to count.
std::vector<std::vector<float>> cells_by_source(const model::StoredModel& model) {
  std::vector<std::vector<float>> cells;
  for (std::size_t s = 0; s < model.description.sources.size() && model.has_cells; ++s) {
    std::vector<float>& counts = cells.emplace_back(model.description.rows, 0);
    for (Index i = 0; i < model.blocks[s].rows.size(); ++i) ++counts.at(model.blocks[s].rows[i]);
  }
  return cells;
}

struct MappedConcept {
  Item item;
  /// That which says most about it.
  std::size_t source;
};

/// The concepts with the most cells, or for want of cells the longest vectors. The sources take
/// turns, so that a small one is on the map too.
std::vector<MappedConcept> prominent_concepts(const query::Session& session) {
  const model::StoredModel& model = session.model;
  const std::vector<std::vector<float>> cells = cells_by_source(model);
  const query::VectorTable& concepts = session.space.table(model::Kind::concept_label);
  std::vector<Best> best(model.description.sources.size(), Best(mapped_concepts));
  for (std::size_t c = 0; c < concepts.size(); ++c) {
    const Item item = concepts.items()[c];
    if (concepts.norms()[c] == 0) continue;
    std::size_t source = std::max(0, model.own_source(item));
    double all_cells = 0;
    for (std::size_t s = 0; s < cells.size() && model.is_row(item); ++s) {
      all_cells += cells[s][item];
      if (cells[s][item] > cells[source][item]) source = s;
    }
    best[source].offer(item, all_cells + concepts.norms()[c]);
  }
  std::vector<std::vector<Scored>> ranked;
  ranked.reserve(best.size());
  for (Best& of_source : best) ranked.push_back(of_source.take());
  std::vector<MappedConcept> chosen;
  for (std::size_t turn = 0; turn < mapped_concepts; ++turn) {
    for (std::size_t s = 0; s < ranked.size(); ++s) {
      if (turn < ranked[s].size() && chosen.size() < mapped_concepts)
        chosen.push_back({ranked[s][turn].item, s});
    }
  }
  return chosen;
}

/// Among the chosen: by the cosine, and last as `similar` ranks them, where that differs.
std::vector<NeighbourLists> neighbours_among(const query::Session& session,
                                             const std::vector<MappedConcept>& chosen) {
  std::map<Item, Index> positions;
  for (const MappedConcept& each : chosen) positions.emplace(each.item, std::ssize(positions));
  query::HeldTable table(session.model.rank());
  for (const auto& [item, position] : positions) table.add(item, session.space.vector(item));
  const bool uses_overlaps =
      query::closeness_named(session.model, session.neighbourhoods, "") == query::Closeness::best &&
      !session.model.is_transposed();
  std::vector<NeighbourLists> rankings(uses_overlaps ? 2 : 1);
  for (const MappedConcept& each : chosen) {
    check_in();
    const Index place = table.place_of(each.item);
    query::Vector scores = table.products({table.unit(place).begin(), table.unit(place).end()});
    for (NeighbourLists& lists : rankings) {
      if (&lists != &rankings.front())
        rescore_best(session.neighbourhoods, std::array{Scored{each.item, 1}}, table, scores);
      scores[place] = query::no_score;
      std::vector<Index>& list = lists.emplace_back();
      for (const Scored& near : table.best(scores, attracting_neighbours))
        list.push_back(positions.at(near.item));
    }
  }
  return rankings;
}

/// Each is named after the two members that most others of it have as a neighbour.
Json named_clusters(const Json& points, const std::vector<Index>& clusters,
                    const NeighbourLists& neighbours) {
  std::vector<double> votes(clusters.size(), 0);
  std::map<Index, std::vector<Index>> members;
  for (Index i = 0; i < std::ssize(clusters); ++i) {
    members[clusters[i]].push_back(i);
    for (const Index near : neighbours[i]) votes[near] += clusters[near] == clusters[i] ? 1 : 0;
  }
  Json all = Json::array();
  if (members.size() == 1) return all;
  for (const auto& [number, own] : members) {
    Best best(2);
    for (const Index i : own) best.offer(i, votes[i]);
    std::string name;
    for (const Scored& each : best.take())
      name += (name.empty() ? "" : ", ") + points[each.item]["label"].get<std::string>();
    Json& row = all.emplace_back(Json{{"name", name}});
    for (const char* axis : {"x", "y"})
      row[axis] =
          std::accumulate(own.begin(), own.end(), Index{0},
                          [&](Index sum, Index i) { return sum + points[i][axis].get<Index>(); }) /
          std::ssize(own);
  }
  return all;
}

}  // namespace

Json concept_map(const query::Session& session) {
  const std::vector<MappedConcept> chosen = prominent_concepts(session);
  if (chosen.empty()) return nullptr;
  const std::vector<NeighbourLists> rankings = neighbours_among(session, chosen);
  std::vector<Point> places = lay_out(rankings);
  make_room(places, room_for_a_dot);
  const auto usual_clusters = static_cast<Index>(std::sqrt(static_cast<double>(chosen.size()) / 2));
  const std::vector<Index> clusters =
      cluster(places, std::clamp<Index>(usual_clusters, 1, most_clusters));
  Json points = Json::array();
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    const std::span<const Index> near = rankings.back()[i];
    points.push_back({{"label", short_label(session.model, chosen[i].item)},
                      {"x", on_page(places[i].x)},
                      {"y", on_page(places[i].y)},
                      {"source", chosen[i].source},
                      {"cluster", clusters[i]},
                      {"near", near.first(std::min(near.size(), listed_neighbours))}});
  }
  return {{"clusters", named_clusters(points, clusters, rankings.back())}, {"points", points}};
}

}  // namespace blendspace::report
