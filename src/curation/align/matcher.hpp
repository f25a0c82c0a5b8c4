#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "curation/align/assignment.hpp"
#include "curation/align/names.hpp"
#include "curation/align/neighbourhoods.hpp"
#include "curation/align/seed_links.hpp"
#include "curation/align/shared_space.hpp"

namespace blendspace::curation {

/// What turns the features of one round into chances.
struct MatchWeights {
  std::vector<double> of_features;
  /// How much likelier than a held-out concept any other is to have no partner, as odds.
  double unmatched_odds = 1;

  bool operator==(const MatchWeights&) const = default;
};
/// Where a fit starts, and all that there is without links to fit on.
MatchWeights prior_weights();

/// Finds matches in rounds, by bootstrapping from the seed links. In each, what the neighbours of a
/// left concept are believed to match proposes candidates and gives their features, and the chances
/// that follow are the next round's beliefs. Every member is collective.
class Matcher {
 public:
  struct Options {
    bool uses_spelling;
    /// It keeps so many candidates for each concept, or more.
    Index kept;
  };
  Matcher(parallel::Comm comm, const AlignedSource& left, const AlignedSource& right,
          const SeedLinks& seeds, const Options& options);

  /// Uses this space's embeddings from now on. Until then, there are none.
  void use_space(SharedSpace space);
  /// Renews the candidates, with their features and availabilities.
  void begin_round(const MatchWeights& weights);
  /// Scores them again if `weights` are others, and sorts the candidates.
  void end_round(const MatchWeights& weights);
  /// Leaves each concept one candidate at most, and if the links are one to one, no two the same.
  void keep_best_matches();

  /// Likeliest first.
  const CandidateMatches& candidates() const { return candidates_; }
  const SeedLinks& seeds() const { return seeds_; }
  const std::vector<std::vector<Scored>>& by_name() const { return by_name_; }

 private:
  /// What does not change from round to round.
  struct Profile {
    std::size_t bytes() const { return embedding.size() * sizeof(float) + name.bytes(); }
    query::Vector embedding;
    Trigrams name;
  };
  static constexpr std::size_t most_profile_bytes = 256 << 20;

  Profile profile_of(const AlignedSource& source, Index place) const;
  std::vector<Beliefs> beliefs() const;
  std::vector<NeighbourhoodComparer::Coverage> right_coverage(std::span<const Beliefs> own) const;
  void renew_candidates(Index place, NeighbourhoodComparer& comparer,
                        const std::function<bool(Index)>& is_free);
  void set_chances(const MatchWeights& weights);

  parallel::Comm comm_;
  const AlignedSource& left_;
  const AlignedSource& right_;
  SeedLinks seeds_;
  bool uses_spelling_;
  Index kept_;
  /// For each owned left concept, the right ones that are nearest by embedding, and by name.
  std::vector<std::vector<Scored>> by_embedding_;
  std::vector<std::vector<Scored>> by_name_;
  SharedSpace space_{};
  std::unique_ptr<Cache<Index, Profile>> right_profiles_;
  /// Whether the candidates' features are those of another space.
  bool are_profiles_stale_ = false;
  CandidateMatches candidates_;
  /// Both are those of the round that has begun.
  std::optional<Assignment> assignment_;
  MatchWeights last_weights_;
};

}  // namespace blendspace::curation
