#pragma once

#include <span>
#include <vector>

#include "curation/align/candidates.hpp"
#include "curation/align/source.hpp"

namespace blendspace::curation {

/// Chances are summed across ranks as whole multiples of this, so that the order does not matter.
inline constexpr double chance_unit = 0x1p-20;

inline Index in_chance_units(double chance) { return static_cast<Index>(chance / chance_unit); }

/// The assignment problem between the left concepts and their candidates. A rank's candidates are
/// numbered in one run, concept after concept. Every member is collective.
class Assignment {
 public:
  Assignment(parallel::Comm comm, const parallel::Partition& right_owners,
             CandidateMatches& candidates);

  /// Given a value for each owned right concept, that of each candidate.
  template <class T>
  std::vector<T> of_candidates(const std::vector<T>& owned) const {
    const Buffer<T> fetched = ghosts_.halo.fetch(owned.data());
    std::vector<T> values;
    values.reserve(positions_.size());
    for (const LocalIndex position : positions_) values.push_back(fetched[position]);
    return values;
  }

  /// Sets each candidate's `availability` and `chance`. `unmatched_odds` has each left concept's
  /// odds of having no partner.
  void set_chances(std::span<const double> weights, std::span<const double> unmatched_odds,
                   bool is_one_to_one);

  /// Leaves each left concept its likeliest candidate that no likelier match takes, or none.
  void keep_best_matches();

 private:
  /// Given a value for each candidate, their combination for each owned right concept.
  template <class T, class Combine>
  std::vector<T> by_right_concept(const std::vector<T>& values, Combine combine) const;
  std::vector<double> odds_of_alternatives(std::span<const double> odds,
                                           std::span<const double> availabilities,
                                           std::span<const double> unmatched_odds) const;

  parallel::Comm comm_;
  Index owned_rights_;
  CandidateMatches& candidates_;
  GhostPlaces ghosts_;
  /// The number of each left concept's first candidate, and then the count of all.
  std::vector<std::size_t> starts_{0};
  /// For each candidate, where `ghosts_` has its right concept.
  std::vector<LocalIndex> positions_;
};

}  // namespace blendspace::curation
