#include "query/predict/crossing.hpp"

#include <algorithm>
#include <memory>
#include <span>

namespace blendspace::query {
namespace {

/// These bound the work, however large the graph.
constexpr std::size_t most_partners = 16;
constexpr std::size_t most_carried_edges = 2000;
constexpr std::size_t most_sampled_concepts = 300;
/// How many observations an expectation counts for, against what a relation or a link shows itself.
constexpr double expectation_weight = 4;
constexpr double least_trust = 0.02;

}  // namespace

std::vector<Item> Crossing::partners(Item item) const {
  std::vector<Item> found;
  const auto has_source_of = [&](Item other, std::size_t among) {
    return std::ranges::count(std::span(found).first(among), model_.own_source(other),
                              [&](Item each) { return model_.own_source(each); }) > 0;
  };
  const auto add_from = [&](Item from) {
    const std::size_t before = found.size();
    for (const Links::Link& link : links_.of(from)) {
      if (found.size() < most_partners && model_.own_source(link.to) != model_.own_source(item) &&
          !has_source_of(link.to, before) && !links_.is_non_match(item, link.to))
        found.push_back(link.to);
    }
  };
  add_from(item);
  // Each partner's links may lead to a further source.
  for (std::size_t i = 0; i < found.size(); ++i) add_from(found[i]);
  return found;
}

template <class Visit>
void Crossing::for_each_carried(Item partner, int into, Visit visit) const {
  const std::span<const Edge> edges = graph_.edges(partner);
  for (const Edge& edge : edges.first(std::min(edges.size(), most_carried_edges))) {
    if (edge.weight <= 0) continue;
    for (const Item answer : partners(edge.other)) {
      if (model_.own_source(answer) == into) visit(edge, answer);
    }
  }
}

std::vector<Item> Crossing::sorted_neighbours(Item item) const {
  std::vector<Item> neighbours;
  for (const Edge& edge : graph_.edges(item)) neighbours.push_back(edge.other);
  std::ranges::sort(neighbours);
  return neighbours;
}

Crossing::Record Crossing::measure_slot(int source, model::Slot slot) const {
  std::vector<Item> holders;
  for (const Feature& feature : graph_.features(slot)) {
    if (model_.own_source(feature.named) == source && !links_.of(feature.named).empty())
      holders.push_back(feature.named);
  }
  Record record;
  const std::size_t count = std::min(holders.size(), most_sampled_concepts);
  for (std::size_t i = 0; i < count; ++i) {
    const Item named = holders[i * holders.size() / count];
    for (const Item partner : partners(named)) {
      for_each_carried(partner, source, [&](const Edge& edge, Item answer) {
        Tally& tally = record.tallies[{model_.own_source(partner), edge.slot}];
        ++tally.carried;
        if (graph_.weight(named, slot, answer) > 0) ++tally.right;
      });
    }
  }
  return record;
}

Crossing::Agreement Crossing::measure_source(int source) const {
  std::vector<Links::Link> own;
  std::ranges::copy_if(links_.all(), std::back_inserter(own), [&](const Links::Link& link) {
    return model_.own_source(link.from) == source;
  });
  double carried = expectation_weight;
  Agreement found{};
  const std::size_t count = std::min(own.size(), most_sampled_concepts);
  for (std::size_t i = 0; i < count; ++i) {
    const Links::Link link = own[i * own.size() / count];
    const std::vector<Item> neighbours = sorted_neighbours(link.from);
    for_each_carried(link.to, source, [&](const Edge& edge, Item answer) {
      ++carried;
      if (graph_.weight(link.from, edge.slot, answer) > 0) ++found.same_relation;
      if (std::ranges::binary_search(neighbours, answer)) ++found.any_relation;
    });
  }
  return {found.same_relation / carried, found.any_relation / carried};
}

template <class Visit>
void Crossing::for_each_trusted(Item named, model::Slot slot, Visit visit) const {
  const int source = model_.own_source(named);
  if (!links_.exist() || source < 0 || links_.of(named).empty()) return;
  const Agreement& usual = agreements_.at(source).get([&] { return measure_source(source); });
  const std::shared_ptr<const Record> record =
      records_.get({source, slot}, [&] { return measure_slot(source, slot); });
  const std::vector<Item> neighbours = sorted_neighbours(named);

  for (const Item partner : partners(named)) {
    Tally of_link;
    std::vector<std::pair<Edge, Item>> carried;
    for_each_carried(partner, source, [&](const Edge& edge, Item answer) {
      carried.emplace_back(edge, answer);
      ++of_link.carried;
      if (std::ranges::binary_search(neighbours, answer)) ++of_link.right;
    });
    // A concept of which little is said here cannot agree in more than that.
    const double chances = std::min(of_link.carried, static_cast<double>(neighbours.size()));
    const double expected = usual.any_relation * (chances + expectation_weight);
    const double deserved =
        expected > 0
            ? std::min(1.0, (of_link.right + usual.any_relation * expectation_weight) / expected)
            : 0;

    for (const auto& [edge, answer] : carried) {
      const auto known = record->tallies.find({model_.own_source(partner), edge.slot});
      const Tally tally = known != record->tallies.end() ? known->second : Tally();
      const double expectation = edge.slot == slot ? usual.same_relation : 0;
      const double trust = deserved * (tally.right + expectation * expectation_weight) /
                           (tally.carried + expectation_weight);
      if (trust >= least_trust && answer != named)
        visit(partner, edge, answer, static_cast<float>(trust));
    }
  }
}

ItemMap<float> Crossing::follow(Item named, model::Slot slot) const {
  ItemMap<float> found;
  for_each_trusted(named, slot,
                   [&](Item /*partner*/, const Edge& /*edge*/, Item answer, float trust) {
                     float& strength = found[answer];
                     strength += (1 - strength) * trust;
                   });
  return found;
}

std::vector<std::pair<Item, Edge>> Crossing::grounds(Item named, model::Slot slot,
                                                     Item answer) const {
  std::vector<std::pair<Item, Edge>> found;
  for_each_trusted(named, slot, [&](Item partner, const Edge& edge, Item carried, float trust) {
    if (carried == answer) found.emplace_back(partner, Edge{edge.slot, trust, edge.other});
  });
  return found;
}

}  // namespace blendspace::query
