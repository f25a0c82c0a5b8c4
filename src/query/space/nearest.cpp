#include "query/space/nearest.hpp"

#include <algorithm>
#include <span>
#include <vector>

namespace blendspace::query {
namespace {

/// The best so far, for searches that are all among the same items.
class Rankings {
 public:
  explicit Rankings(std::span<const Search> searches)
      : searches_(searches), most_gain_(searches.size()) {
    for (const Search& search : searches) {
      const Vector direction = unit(search.direction);
      directions_.insert(directions_.end(), direction.begin(), direction.end());
      best_.emplace_back(search.top + std::ssize(search.left_out));
    }
  }

  void offer(const Table& table) {
    table.multiply(directions_, directions_.size() / searches_.size(),
                   [&](const Table::Slab& slab) {
                     for (std::size_t s = 0; s < searches_.size(); ++s)
                       offer_slab(s, table.items().subspan(slab.first, slab.norms.size()), slab);
                   });
  }

  std::vector<Scored> take(std::size_t s) {
    const Search& search = searches_[s];
    std::vector<Scored> found = best_[s].take();
    std::erase_if(found,
                  [&](const Scored& x) { return std::ranges::count(search.left_out, x.item) > 0; });
    found.resize(std::min(std::ssize(found), search.top));
    // Scores stay within ±1, as cosines do.
    for (Scored& each : found)
      each.score =
          std::clamp(each.score / (1 + std::max(most_gain_[s], search.largest_gain)), -1.0, 1.0);
    return found;
  }

 private:
  void offer_slab(std::size_t s, std::span<const Item> items, const Table::Slab& slab) {
    float* scores = slab.products + s * items.size();
    for (std::size_t i = 0; i < items.size(); ++i) scores[i] = std::min(1.0F, scores[i]);
    const Search& search = searches_[s];

    const std::vector<Scored>& gains = search.gains;
    for (auto gain = std::ranges::lower_bound(gains, items.front(), {}, &Scored::item);
         gain != gains.end() && gain->item <= items.back(); ++gain) {
      const auto found = std::ranges::lower_bound(items, gain->item);
      if (*found != gain->item) continue;
      scores[found - items.begin()] += static_cast<float>(gain->score);
      most_gain_[s] = std::max(most_gain_[s], gain->score);
    }
    for (std::size_t i = 0; i < items.size() && !search.fame.empty(); ++i)
      scores[i] *= search.fame[items[i]];
    for (const Item item : search.halved) {
      if (const auto found = std::ranges::lower_bound(items, item);
          found != items.end() && *found == item)
        scores[found - items.begin()] /= 2;
    }
    Best& best = best_[s];
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (best.admits(scores[i]) && slab.norms[i] > 0) best.offer(items[i], scores[i]);
    }
  }

  std::span<const Search> searches_;
  Vector directions_;

  std::vector<double> most_gain_;
  std::vector<Best> best_;
};

}  // namespace

std::vector<std::vector<Scored>> nearest(const Space& space, std::span<const Search> searches) {
  std::vector<std::vector<Scored>> results;
  while (!searches.empty()) {
    const Search& first = searches.front();
    const auto end = std::ranges::find_if(searches, [&](const Search& search) {
      return search.kind != first.kind || search.source != first.source;
    });
    const auto count = static_cast<std::size_t>(end - searches.begin());
    Rankings rankings(searches.first(count));
    rankings.offer(space.table(first.kind, first.source));
    for (std::size_t s = 0; s < count; ++s) results.push_back(rankings.take(s));
    searches = searches.subspan(count);
  }
  return results;
}

}  // namespace blendspace::query
