#include <algorithm>
#include <cmath>

#include "curation/align/assignment.hpp"
#include "curation/align/cross_validation.hpp"

namespace blendspace::curation {

bool neighbours_bear_out_names(parallel::Comm comm, const AlignedSource& left,
                               const AlignedSource& right, const SeedLinks& seeds,
                               std::span<const std::vector<Scored>> by_name) {
  // The count must be this many times what chance gives, and this many deviations above it.
  constexpr double least_ratio = 1.5;
  constexpr double least_deviations = 4;
  std::vector<Index> guesses;
  Index owned_edge_count = 0;
  comm.agree([&] {
    for (Index place = left.owners.begin(); place < left.owners.end(); ++place) {
      const std::vector<Index> partners = seeds.partners(place);
      const std::vector<Scored>& likest = by_name[place - left.owners.begin()];
      guesses.push_back(!partners.empty() ? partners.front()
                        : likest.empty()  ? -1
                                          : likest.front().item);
    }
    for (Index place = right.owners.begin(); place < right.owners.end(); ++place)
      owned_edge_count += std::ssize(right.owned_edges(place));
  });
  const auto right_edge_count = static_cast<double>(std::max<Index>(1, comm.sum(owned_edge_count)));
  const Buffer<Index> near = left.of_neighbours(guesses);

  Index agreeing = 0;
  Index by_chance = 0;
  comm.agree([&] {
    for (Index place = left.owners.begin(); place < left.owners.end(); ++place) {
      const Index guess = guesses[place - left.owners.begin()];
      if (guess < 0 || !seeds.is_open(place)) continue;
      std::vector<Item> across;
      right.for_each_assertion(right.item(guess),
                               [&](Slot /*slot*/, Item other) { across.push_back(other); });
      std::ranges::sort(across);
      for (const AlignedSource::OwnedEdge& owned : left.owned_edges(place)) {
        if (near[owned.neighbour] < 0 || near[owned.neighbour] == guess) continue;
        const Item other = right.item(near[owned.neighbour]);
        agreeing += std::ranges::binary_search(across, other) ? 1 : 0;
        // As in a random graph with the same degrees.
        const double expected_edges = static_cast<double>(across.size()) *
                                      static_cast<double>(right.degree(other)) / right_edge_count;
        by_chance += in_chance_units(-std::expm1(-expected_edges));
      }
    }
  });
  const auto found = static_cast<double>(comm.sum(agreeing));
  const double expected = static_cast<double>(comm.sum(by_chance)) * chance_unit;
  // An assertion is counted from both its ends, which doubles the variance.
  return found > least_ratio * expected &&
         found > expected + least_deviations * std::sqrt(2 * expected + 1);
}

}  // namespace blendspace::curation
