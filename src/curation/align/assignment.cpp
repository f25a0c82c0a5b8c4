#include "curation/align/assignment.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include "curation/choices.hpp"

namespace blendspace::curation {
namespace {

/// Larger odds decide nothing more, and their sums would overflow.
constexpr double largest_claim = 0x1p20;
constexpr double largest_log_odds = 60;
constexpr int exchanges = 12;

std::vector<Index> places_of(const Suitors& suitors) {
  std::vector<Index> places;
  for (const std::vector<Suitor>& of_left : suitors) {
    for (const Suitor& suitor : of_left) places.push_back(suitor.right);
  }
  return places;
}

}  // namespace

Rivalry::Rivalry(parallel::Comm comm, const parallel::Partition& right_owners, Suitors& suitors)
    : comm_(comm),
      owned_rights_(right_owners.size()),
      suitors_(suitors),
      wanted_(comm, right_owners, places_of(suitors)) {
  for (const Index place : places_of(suitors))
    positions_.push_back(static_cast<LocalIndex>(wanted_.position_of(place)));
}

void Rivalry::settle(std::span<const double> weights, std::span<const double> lone_odds,
                     bool is_one_to_one) {
  std::vector<double> odds;
  odds.reserve(positions_.size());
  for (const std::vector<Suitor>& of_left : suitors_) {
    for (const Suitor& suitor : of_left)
      odds.push_back(
          std::exp(std::min(largest_log_odds, weighted_sum(weights, numbers_of(suitor.clues)))));
  }
  std::vector<double> freedoms(odds.size(), 1.0);
  // Calls `visit(suitor, its number, the odds of all else that its left concept could do)`.
  const auto for_each_suitor = [&](auto visit) {
    std::size_t first = 0;
    for (std::size_t a = 0; a < suitors_.size(); first += suitors_[a++].size()) {
      const double total =
          std::inner_product(odds.data() + first, odds.data() + first + suitors_[a].size(),
                             freedoms.data() + first, 0.0);
      for (std::size_t s = first; s < first + suitors_[a].size(); ++s)
        visit(suitors_[a][s - first], s, lone_odds[a] + (total - odds[s] * freedoms[s]));
    }
  };

  std::vector<Index> claims(odds.size());
  for (int round = 0; round < exchanges && is_one_to_one; ++round) {
    std::vector<Index> sums(wanted_.size(), 0);
    for_each_suitor([&](const Suitor& /*suitor*/, std::size_t s, double others) {
      sums[positions_[s]] += claims[s] =
          static_cast<Index>(std::min(largest_claim, odds[s] / others) / chance_unit);
    });
    std::vector<Index> owned(owned_rights_, 0);
    wanted_.halo.reduce(sums.data(), owned.data());
    const std::vector<Index> all_claims = of_suitors(owned);
    for (std::size_t s = 0; s < odds.size(); ++s)
      freedoms[s] = 1 / (1 + static_cast<double>(all_claims[s] - claims[s]) * chance_unit);
  }
  for_each_suitor([&](Suitor& suitor, std::size_t s, double others) {
    suitor.freedom = static_cast<float>(freedoms[s]);
    suitor.chance = static_cast<float>(odds[s] * freedoms[s] / (odds[s] * freedoms[s] + others));
  });
}

void Rivalry::pair_off() {
  struct Bid {
    auto operator<=>(const Bid&) const = default;  // NOLINT(modernize-use-nullptr)

    float chance = 0;
    /// So that no two are equal.
    Index left = 0;
  };
  constexpr Bid taken{2, 0};
  const Index first_place = comm_.sum_before(std::ssize(suitors_));
  const auto higher = [](const Bid& a, const Bid& b) { return std::max(a, b); };
  std::vector<Bid> owned(owned_rights_);
  std::vector<std::optional<Suitor>> won(suitors_.size());
  for (bool any_won = true; any_won;) {
    // A match is made when it is the best that is left for both of its concepts.
    const std::vector<Bid> before = of_suitors(owned);
    std::vector<Bid> bids(wanted_.size());
    std::vector<std::pair<std::size_t, const Suitor*>> favourites(suitors_.size());
    for (std::size_t a = 0, s = 0; a < suitors_.size(); ++a) {
      for (const Suitor& suitor : suitors_[a]) {
        if (!won[a] && before[s] != taken) {
          bids[positions_[s]] =
              higher(bids[positions_[s]], {suitor.chance, first_place + static_cast<Index>(a)});
          if (favourites[a].second == nullptr || suitor.chance > favourites[a].second->chance)
            favourites[a] = {s, &suitor};
        }
        ++s;
      }
    }
    std::vector<Bid> highest(owned_rights_);
    wanted_.halo.reduce(bids.data(), highest.data(), 1, higher);
    const std::vector<Bid> winners = of_suitors(highest);
    std::vector<Bid> closed(wanted_.size());
    any_won = false;
    for (std::size_t a = 0; a < suitors_.size(); ++a) {
      const auto [s, suitor] = favourites[a];
      if (suitor == nullptr ||
          winners[s] != Bid{suitor->chance, first_place + static_cast<Index>(a)})
        continue;
      won[a] = *suitor;
      closed[positions_[s]] = taken;
      any_won = true;
    }
    wanted_.halo.reduce(closed.data(), owned.data(), 1, higher);
    any_won = comm_.any(any_won);
  }
  for (std::size_t a = 0; a < suitors_.size(); ++a) {
    suitors_[a].clear();
    if (const std::optional<Suitor>& suitor = won[a]) suitors_[a].push_back(*suitor);
  }
}

}  // namespace blendspace::curation
