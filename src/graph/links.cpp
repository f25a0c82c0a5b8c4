#include "graph/links.hpp"

#include <algorithm>
#include <map>

#include "core/sorted.hpp"
#include "model/older/gaps.hpp"

namespace blendspace::graph {

Links::Pairs Links::share(int index, int count) const {
  Pairs pairs;
  if (!exist_) return pairs;
  std::set<std::pair<int, int>> with_weight;
  for (const recipe::Bridge& bridge : model_.recipe.bridges) {
    if (bridge.weight > 0)
      with_weight.emplace(model_.recipe.source_index(bridge.from),
                          model_.recipe.source_index(bridge.to));
  }
  const model::older::ListedLinks listed(model_);
  const auto add = [&](const char* group, bool are_links) {
    const model::schema::Pairs paths(group);
    const model::Strings firsts(model_.file, paths.keys);
    const model::Strings seconds(model_.file, paths.labels);
    for (Index i = firsts.size() * index / count; i < firsts.size() * (index + 1) / count; ++i) {
      const Item first = model_.find_concept(firsts[i]);
      const Item second = model_.find_concept(seconds[i]);
      if (first == model::no_item || second == model::no_item ||
          !with_weight.contains({model_.own_source(first), model_.own_source(second)}))
        continue;
      const bool is_link = are_links && listed.is_match(first, second);
      std::vector<Link>& list = is_link ? pairs.links : pairs.non_matches;
      list.insert(list.end(), {{first, second}, {second, first}});
    }
  };
  if (model_.file.has(model::schema::non_matches)) add(model::schema::non_matches, false);
  add(model::schema::links, true);
  for (std::vector<Link>* list : {&pairs.links, &pairs.non_matches}) {
    std::ranges::sort(*list);
    erase_repeats(*list);
  }
  return pairs;
}

std::span<const Links::Link> Links::non_matches_of(Item item) const {
  return with_key(std::span(pairs().non_matches), item, &Link::from);
}

bool Links::is_non_match(Item one, Item other) const {
  return std::ranges::binary_search(pairs().non_matches, Link{one, other});
}

std::span<const Links::Link> Links::of(Item item) const {
  return with_key(all(), item, &Link::from);
}

bool Links::are_one_to_one(int source, int other) const {
  constexpr double tolerated_share = 0.1;
  const auto find_many_to_many = [&] {
    struct Tally {
      double links = 0;
      double ambiguous = 0;
    };
    std::map<std::pair<int, int>, Tally> tallies;
    for (const Link& link : all()) {
      const int far_source = model_.own_source(link.to);
      Tally& tally = tallies[{model_.own_source(link.from), far_source}];
      ++tally.links;
      if (std::ranges::count(of(link.from), far_source,
                             [&](const Link& each) { return model_.own_source(each.to); }) > 1)
        ++tally.ambiguous;
    }
    std::set<std::pair<int, int>> pairs;
    for (const auto& [sources, tally] : tallies) {
      if (tally.ambiguous > tolerated_share * tally.links)
        pairs.insert(std::minmax(sources.first, sources.second));
    }
    return pairs;
  };
  return !many_to_many_.get(find_many_to_many).contains(std::minmax(source, other));
}

}  // namespace blendspace::graph
