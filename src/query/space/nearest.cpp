#include "query/space/nearest.hpp"

#include <algorithm>
#include <iterator>
#include <optional>

#include "core/sorted.hpp"

namespace blendspace::query {
namespace {

/// Turns the cosines of some ascending items into their scores. Returns the largest gain of any.
double adjust_cosines(const Search& search, std::span<const Item> items, float* scores,
                      bool is_scan) {
  for (std::size_t i = 0; i < items.size(); ++i) scores[i] = std::min(1.0F, scores[i]);
  double largest_gain = 0;
  for (auto gain = std::ranges::lower_bound(search.gains, items.front(), {}, &Scored::item);
       gain != search.gains.end() && gain->item <= items.back(); ++gain) {
    const auto found = std::ranges::lower_bound(items, gain->item);
    if (*found != gain->item) continue;
    scores[found - items.begin()] += static_cast<float>(gain->score);
    largest_gain = std::max(largest_gain, gain->score);
  }
  if (search.weighing != nullptr) {
    const std::span<const float> all =
        is_scan ? search.weighing->degree_weights() : std::span<const float>();
    for (std::size_t i = 0; i < items.size(); ++i)
      scores[i] *= is_scan ? all[items[i]] : search.weighing->degree_weight(items[i]);
  }

  for (const Item item : search.halved) {
    if (const auto found = std::ranges::lower_bound(items, item);
        found != items.end() && *found == item)
      scores[found - items.begin()] /= 2;
  }
  return largest_gain;
}

std::vector<Scored> finished(const Search& search, std::vector<Scored> found, double largest_gain) {
  std::erase_if(found, [&](const Scored& each) {
    return std::ranges::count(search.left_out, each.item) > 0;
  });
  found.resize(std::min(std::ssize(found), search.top));
  // Scores stay within ±1, as cosines do.
  for (Scored& each : found) each.score = std::clamp(each.score / (1 + largest_gain), -1.0, 1.0);
  return found;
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
          largest_gains[s] =
              std::max(largest_gains[s], adjust_cosines(searches[s], items, scores, true));
          Best& own = best[s];
          for (std::size_t i = 0; i < items.size(); ++i) {
            if (own.admits(scores[i]) && slab.norms[i] > 0) own.offer(items[i], scores[i]);
          }
        }
      });
  for (std::size_t s = 0; s < searches.size(); ++s)
    results.push_back(finished(searches[s], best[s].take(), largest_gains[s]));
}

/// The items that the index finds, and those that gain the most, ascending. None if it finds too
/// few.
std::vector<Item> indexed_candidates(const Space& space, const ann::InvertedFile& index,
                                     const Search& search, Vector direction) {
  // Codes are rough, and gains change the order.
  constexpr Index spare_candidates = 40;
  constexpr Index compared_per_candidate = 400;
  constexpr Index most_gaining = 2000;
  const Index needed = search.top + std::ssize(search.left_out);
  const Index wanted = 2 * needed + spare_candidates;
  const Index sources = search.source == any_source ? 1 : std::ssize(space.model.recipe.sources);
  const auto allows = [&](Item item) { return space.is_in(item, search.source); };
  direction.resize(index.width(), 0.0F);
  const std::vector<Scored> near =
      index.search({direction, wanted, compared_per_candidate * wanted * sources, allows,
                    search.weighing == nullptr});
  if (std::ssize(near) < needed) return {};
  Best gaining(most_gaining);
  for (const auto& [item, gain] : search.gains) {
    if (gaining.admits(gain) && space.model.kind(item) == search.kind && allows(item))
      gaining.offer(item, gain);
  }
  std::vector<Item> items;
  for (const std::vector<Scored>& list : {near, gaining.take()})
    std::ranges::transform(list, std::back_inserter(items), &Scored::item);
  std::ranges::sort(items);
  erase_repeats(items);
  return items;
}

/// Scores these items, which ascend. One that the axes do not reach counts if it gains.
std::vector<Scored> search_listed(const Space& space, const Search& search,
                                  std::span<const Item> items) {
  constexpr std::size_t slab = 4096;
  const Vector direction = unit(search.direction);
  Best best(search.top + std::ssize(search.left_out));
  double largest_gain = search.largest_gain;
  for (std::size_t first = 0; first < items.size(); first += slab) {
    const auto part = items.subspan(first, std::min(slab, items.size() - first));
    HeldTable table(direction.size());
    for (const Item item : part) table.add(item, space.vector(item));
    Vector scores = table.products(direction);
    largest_gain = std::max(largest_gain, adjust_cosines(search, part, scores.data(), false));
    for (std::size_t i = 0; i < part.size(); ++i) {
      if ((table.norms()[i] > 0 && norm(direction) > 0) || scores[i] > 0)
        best.offer(part[i], scores[i]);
    }
  }
  return finished(search, best.take(), largest_gain);
}

/// Nothing where all items must be compared.
std::optional<std::vector<Scored>> search_few(const Space& space, const Search& search) {
  std::vector<Item> items(search.among.begin(), search.among.end());
  if (!items.empty() || norm(search.direction) == 0) {
    if (items.empty())
      std::ranges::transform(search.gains, std::back_inserter(items), &Scored::item);
    erase_repeats(items);
    std::erase_if(items, [&](Item item) {
      return !space.model.is_row(item) || space.model.kind(item) != search.kind ||
             !space.is_in(item, search.source);
    });
    return search_listed(space, search, items);
  }
  const ann::InvertedFile* index = space.index();
  if (index == nullptr || search.kind != model::Kind::concept_label) return {};
  items = indexed_candidates(space, *index, search, unit(search.direction));
  if (items.empty()) return {};
  return search_listed(space, search, items);
}

}  // namespace

std::vector<std::vector<Scored>> nearest(const Space& space, std::span<const Search> searches) {
  std::vector<std::vector<Scored>> results;
  while (!searches.empty()) {
    const Search& first = searches.front();
    if (std::optional<std::vector<Scored>> found = search_few(space, first)) {
      results.push_back(std::move(*found));
      searches = searches.subspan(1);
      continue;
    }
    const auto end = std::ranges::find_if(searches, [&](const Search& search) {
      return search.kind != first.kind || search.source != first.source || !search.among.empty() ||
             norm(search.direction) == 0;
    });
    // A search must not be answered otherwise for standing beside one that the index cannot serve.
    const bool is_alone = space.index() != nullptr && first.kind == model::Kind::concept_label;
    const auto count = static_cast<std::size_t>(is_alone ? 1 : end - searches.begin());
    search_together(space.table(first.kind, first.source), searches.first(count), results);
    searches = searches.subspan(count);
  }
  return results;
}

}  // namespace blendspace::query
