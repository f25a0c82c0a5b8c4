#include "curation/align/assignment.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "curation/choices.hpp"

namespace blendspace::curation {
namespace {

/// Larger odds decide nothing more, and their sums would overflow.
constexpr double largest_message = 0x1p20;
constexpr double largest_log_odds = 60;
constexpr int propagation_rounds = 12;

/// Orders matches by their chances. The left concept breaks ties, alike on any number of ranks.
struct MatchKey {
  auto operator<=>(const MatchKey&) const = default;  // NOLINT(modernize-use-nullptr)

  float chance = 0;
  Index left = 0;
};

std::vector<Index> places_of(const CandidateMatches& candidates) {
  std::vector<Index> places;
  for (const std::vector<CandidateMatch>& of_left : candidates) {
    for (const CandidateMatch& candidate : of_left) places.push_back(candidate.right);
  }
  return places;
}

}  // namespace

Assignment::Assignment(parallel::Comm comm, const parallel::Partition& right_owners,
                       CandidateMatches& candidates)
    : comm_(comm),
      owned_rights_(right_owners.size()),
      candidates_(candidates),
      ghosts_(comm, right_owners, places_of(candidates)) {
  for (const std::vector<CandidateMatch>& of_left : candidates) {
    for (const CandidateMatch& candidate : of_left)
      positions_.push_back(static_cast<LocalIndex>(ghosts_.position_of(candidate.right)));
    starts_.push_back(positions_.size());
  }
}

template <class T, class Combine>
std::vector<T> Assignment::by_right_concept(const std::vector<T>& values, Combine combine) const {
  std::vector<T> local(ghosts_.size());
  for (std::size_t c = 0; c < values.size(); ++c)
    local[positions_[c]] = combine(local[positions_[c]], values[c]);
  std::vector<T> owned(owned_rights_);
  ghosts_.halo.reduce(local.data(), owned.data(), 1, combine);
  return owned;
}

/// For each candidate, the odds of all else that its left concept could do: stay unmatched, or take
/// another candidate as far as that is available.
std::vector<double> Assignment::odds_of_alternatives(std::span<const double> odds,
                                                     std::span<const double> availabilities,
                                                     std::span<const double> unmatched_odds) const {
  std::vector<double> alternatives(odds.size());
  for (std::size_t a = 0; a < candidates_.size(); ++a) {
    const double total = std::inner_product(odds.data() + starts_[a], odds.data() + starts_[a + 1],
                                            availabilities.data() + starts_[a], 0.0);
    for (std::size_t c = starts_[a]; c < starts_[a + 1]; ++c)
      alternatives[c] = unmatched_odds[a] + (total - odds[c] * availabilities[c]);
  }
  return alternatives;
}

/// Without competition this is a softmax over each left concept's candidates and "none". Where a
/// right concept can have only one partner, loopy belief propagation approximates the marginals of
/// the assignment (Williams and Lau 2014). A left concept tells each candidate its odds against the
/// alternatives, and the candidate is available to it by 1 / (1 + what the others told it).
void Assignment::set_chances(std::span<const double> weights,
                             std::span<const double> unmatched_odds, bool is_one_to_one) {
  std::vector<double> odds;
  odds.reserve(positions_.size());
  for (const std::vector<CandidateMatch>& of_left : candidates_) {
    for (const CandidateMatch& candidate : of_left) {
      const double log_odds = weighted_sum(weights, numbers_of(candidate.features));
      odds.push_back(std::exp(std::min(largest_log_odds, log_odds)));
    }
  }
  std::vector<double> availabilities(odds.size(), 1.0);
  std::vector<double> alternatives = odds_of_alternatives(odds, availabilities, unmatched_odds);
  std::vector<Index> messages(odds.size());
  for (int round = 0; round < propagation_rounds && is_one_to_one; ++round) {
    for (std::size_t c = 0; c < odds.size(); ++c)
      messages[c] = in_chance_units(std::min(largest_message, odds[c] / alternatives[c]));
    const std::vector<Index> received = of_candidates(by_right_concept(messages, std::plus()));
    for (std::size_t c = 0; c < odds.size(); ++c)
      availabilities[c] = 1 / (1 + static_cast<double>(received[c] - messages[c]) * chance_unit);
    alternatives = odds_of_alternatives(odds, availabilities, unmatched_odds);
  }
  for (std::size_t c = 0; std::vector<CandidateMatch> & of_left : candidates_) {
    for (CandidateMatch& candidate : of_left) {
      const double available_odds = odds[c] * availabilities[c];
      candidate.availability = static_cast<float>(availabilities[c]);
      candidate.chance = static_cast<float>(available_odds / (available_odds + alternatives[c++]));
    }
  }
}

/// Greedy matching without a global sort. Each round accepts the mutual nearest neighbours among
/// the matches that are still open, and closes all others of their concepts.
void Assignment::keep_best_matches() {
  const Index first_place = comm_.sum_before(std::ssize(candidates_));
  CandidateMatches kept(candidates_.size());
  std::vector<Index> is_accepted(positions_.size(), 0);
  for (bool has_grown = true; has_grown; has_grown = comm_.any(has_grown)) {
    const std::vector<Index> is_taken = of_candidates(by_right_concept(is_accepted, std::plus()));
    std::vector<MatchKey> keys(positions_.size());
    // Each left concept's likeliest open candidate, as its number and the concept's.
    std::vector<std::pair<std::size_t, std::size_t>> nearest;
    for (std::size_t a = 0; a < candidates_.size(); ++a) {
      for (std::size_t c = starts_[a]; c < starts_[a + 1] && kept[a].empty(); ++c) {
        if (is_taken[c] != 0) continue;
        keys[c] = {candidates_[a][c - starts_[a]].chance, first_place + static_cast<Index>(a)};
        if (nearest.empty() || nearest.back().second != a) nearest.emplace_back(c, a);
        if (keys[c].chance > keys[nearest.back().first].chance) nearest.back().first = c;
      }
    }
    const std::vector<MatchKey> best_of_right = of_candidates(
        by_right_concept(keys, [](MatchKey a, MatchKey b) { return std::max(a, b); }));
    has_grown = false;
    for (const auto& [c, a] : nearest) {
      if (best_of_right[c] != keys[c]) continue;
      kept[a] = {candidates_[a][c - starts_[a]]};
      is_accepted[c] = 1;
      has_grown = true;
    }
  }
  candidates_ = std::move(kept);
}

}  // namespace blendspace::curation
