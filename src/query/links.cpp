#include "query/links.hpp"

#include <algorithm>
#include <map>

#include "core/sorted.hpp"

namespace blendspace::query {

std::vector<Links::Link> Links::read() const {
  std::vector<Link> links;
  if (!exist_) return links;
  const model::schema::Pairs paths(model::schema::links);
  const model::Strings firsts(model_.file, paths.keys);
  const model::Strings seconds(model_.file, paths.labels);
  for (Index i = 0; i < firsts.size(); ++i) {
    const Item first = lexicon_.exact(firsts[i]);
    const Item second = lexicon_.exact(seconds[i]);
    if (first != no_item && second != no_item)
      links.insert(links.end(), {{first, second}, {second, first}});
  }
  std::ranges::sort(links);
  erase_repeats(links);
  return links;
}

std::span<const Links::Link> Links::of(Item item) const {
  return with_key(all(), item, &Link::from);
}

bool Links::are_one_to_one(int source, int other) const {
  constexpr double tolerated_share = 0.1;
  const auto find_many_to_many = [&] {
    struct Tally {
      double links = 0;
      double with_rivals = 0;
    };
    std::map<std::pair<int, int>, Tally> tallies;
    for (const Link& link : all()) {
      const int far_source = model_.own_source(link.to);
      Tally& tally = tallies[{model_.own_source(link.from), far_source}];
      ++tally.links;
      if (std::ranges::count(of(link.from), far_source,
                             [&](const Link& each) { return model_.own_source(each.to); }) > 1)
        ++tally.with_rivals;
    }
    std::set<std::pair<int, int>> pairs;
    for (const auto& [sources, tally] : tallies) {
      if (tally.with_rivals > tolerated_share * tally.links)
        pairs.insert(std::minmax(sources.first, sources.second));
    }
    return pairs;
  };
  return !many_to_many_.get(find_many_to_many).contains(std::minmax(source, other));
}

}  // namespace blendspace::query
