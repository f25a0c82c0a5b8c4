#pragma once

#include <algorithm>
#include <vector>

#include "parallel/comm.hpp"

namespace blendspace::parallel {

/// Collective. Goes through the first `most` items of all ranks in order, a few thousand at a time,
/// and calls `visit` with each on the first rank. Each rank's own are sorted by their `<`, and no
/// two are equal. Returns how many of this rank's were among them.
template <class T, class Visit>
std::size_t visit_in_order(Comm comm, const std::vector<T>& mine, Index most, Visit visit) {
  constexpr std::size_t items_in_round = 8192;
  constexpr std::size_t fewest_from_rank = 16;
  const std::size_t offered = std::max(fewest_from_rank, items_in_round / comm.size());
  auto next = mine.begin();
  while (most > 0) {
    const auto end = next + std::min<std::ptrdiff_t>(offered, mine.end() - next);
    std::vector<T> round = comm.all_gather(std::vector(next, end));
    if (round.empty()) break;
    std::sort(round.begin(), round.end());
    // What has not been offered comes after its rank's offer, and so after these.
    round.resize(std::min({round.size(), offered, static_cast<std::size_t>(most)}));
    comm.agree([&] {
      if (comm.is_root()) std::ranges::for_each(round, visit);
    });
    most -= std::ssize(round);
    next = std::upper_bound(next, end, round.back());
  }
  return next - mine.begin();
}

/// Collective. Keeps those of this rank's sorted items that are among the first `most` of all
/// ranks.
template <class T>
void keep_first(Comm comm, std::vector<T>& mine, Index most) {
  if (comm.sum(std::ssize(mine)) > most)
    mine.resize(visit_in_order(comm, mine, most, [](const T& /*item*/) {}));
}

}  // namespace blendspace::parallel
