#include "query/space/nearest.hpp"

#include <algorithm>

namespace blendspace::query {
namespace {

/// Turns the cosines of some ascending items into their scores. Returns the largest gain of any.
double adjust_cosines(const Search& search, std::span<const Item> items, float* scores) {
  for (std::size_t i = 0; i < items.size(); ++i) scores[i] = std::min(1.0F, scores[i]);
  double largest_gain = 0;
  for (auto gain = std::ranges::lower_bound(search.gains, items.front(), {}, &Scored::item);
       gain != search.gains.end() && gain->item <= items.back(); ++gain) {
    const auto found = std::ranges::lower_bound(items, gain->item);
    if (*found != gain->item) continue;
    scores[found - items.begin()] += static_cast<float>(gain->score);
    largest_gain = std::max(largest_gain, gain->score);
  }
  for (std::size_t i = 0; i < items.size() && !search.degree_weights.empty(); ++i)
    scores[i] *= search.degree_weights[items[i]];
  for (const Item item : search.halved) {
    if (const auto found = std::ranges::lower_bound(items, item);
        found != items.end() && *found == item)
      scores[found - items.begin()] /= 2;
  }
  return largest_gain;
}

/// Appends the results of searches that are all among this table's items.
void search_together(const VectorTable& table, std::span<const Search> searches,
                     std::vector<std::vector<Scored>>& results) {
  Vector directions;
  std::vector<Best> best;
  std::vector<double> largest_gains;
  for (const Search& search : searches) {
    std::ranges::copy(unit(search.direction), std::back_inserter(directions));
    best.emplace_back(search.top + std::ssize(search.left_out));
    largest_gains.push_back(search.largest_gain);
  }
  table.multiply(
      directions, directions.size() / searches.size(), [&](const VectorTable::Slab& slab) {
        const std::span<const Item> items = table.items().subspan(slab.first, slab.norms.size());
        for (std::size_t s = 0; s < searches.size(); ++s) {
          float* scores = slab.products + s * items.size();
          largest_gains[s] = std::max(largest_gains[s], adjust_cosines(searches[s], items, scores));
          Best& own = best[s];
          for (std::size_t i = 0; i < items.size(); ++i) {
            if (own.admits(scores[i]) && slab.norms[i] > 0) own.offer(items[i], scores[i]);
          }
        }
      });
  for (std::size_t s = 0; s < searches.size(); ++s) {
    std::vector<Scored>& found = results.emplace_back(best[s].take());
    std::erase_if(found, [&](const Scored& each) {
      return std::ranges::count(searches[s].left_out, each.item) > 0;
    });
    found.resize(std::min(std::ssize(found), searches[s].top));
    // Scores stay within ±1, as cosines do.
    for (Scored& each : found)
      each.score = std::clamp(each.score / (1 + largest_gains[s]), -1.0, 1.0);
  }
}

}  // namespace

std::vector<std::vector<Scored>> nearest(const Space& space, std::span<const Search> searches) {
  std::vector<std::vector<Scored>> results;
  while (!searches.empty()) {
    const Search& first = searches.front();
    const auto end = std::ranges::find_if(searches, [&](const Search& search) {
      return search.kind != first.kind || search.source != first.source;
    });
    const auto count = static_cast<std::size_t>(end - searches.begin());
    search_together(space.table(first.kind, first.source), searches.first(count), results);
    searches = searches.subspan(count);
  }
  return results;
}

}  // namespace blendspace::query
