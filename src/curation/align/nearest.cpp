#include <algorithm>

#include "curation/align/matcher.hpp"
#include "curation/blocks.hpp"

namespace blendspace::curation {

std::vector<std::vector<Scored>> nearest_across(const AlignedSource& left,
                                                const AlignedSource& right,
                                                const PairScore& likeness, Index count,
                                                const std::function<bool(Index)>& is_free) {
  constexpr std::size_t slab_size = 1024;
  const Index own_count = left.owners.size();
  if (own_count == 0) return {};
  query::Vector own;
  for (Index place = left.owners.begin(); place < left.owners.end(); ++place)
    std::ranges::copy(likeness.vector_of(left, place), std::back_inserter(own));
  const std::size_t width = own.size() / own_count;

  std::vector<Best> best(own_count, Best(count));
  query::Vector products(block_size * slab_size);
  Progress progress("comparing");
  for (Index next = 0; next < right.owners.total();) {
    std::vector<Index> places;
    query::Vector slab;
    for (; next < right.owners.total() && places.size() < slab_size; ++next) {
      if (!is_free(next)) continue;
      places.push_back(next);
      std::ranges::copy(likeness.vector_of(right, next), std::back_inserter(slab));
    }
    for (Index first = 0; first < own_count && !places.empty(); first += block_size) {
      const Index size = std::min(block_size, own_count - first);
      query::multiply_rows(std::span(own).subspan(first * width, size * width), width, slab.data(),
                           places.size(), products.data());
      for (Index i = 0; i < size; ++i) {
        Best& of_concept = best[first + i];
        const float* row = &products[i * places.size()];
        for (std::size_t j = 0; j < places.size(); ++j) {
          if (of_concept.admits(row[j]) && row[j] > 0) of_concept.offer(places[j], row[j]);
        }
      }
    }
    progress.update(static_cast<double>(next), static_cast<double>(right.owners.total()));
  }
  std::vector<std::vector<Scored>> found;
  found.reserve(best.size());
  for (Index a = 0; a < own_count; ++a) {
    // Those with a gain are few, so their products are taken again.
    const std::vector<Scored> gains = likeness.gains_of(left.owners.begin() + a);
    Best joined(count);
    for (const auto& [place, product] : best[a].take()) {
      if (!std::ranges::binary_search(gains, place, {}, &Scored::item))
        joined.offer(place, product);
    }
    for (const auto& [place, gain] : gains) {
      if (joined.admits(1 + gain) && is_free(place))
        joined.offer(place, gain + query::dot(std::span(own).subspan(a * width, width),
                                              likeness.vector_of(right, place)));
    }
    found.push_back(joined.take());
  }
  return found;
}

}  // namespace blendspace::curation
