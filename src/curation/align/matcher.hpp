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
#include "parallel/arrays.hpp"

namespace blendspace::curation {

/// Pairs are scored by the product of their vectors, plus any gain. A left concept's gains ascend
/// by right place.
struct PairScore {
  std::function<query::Vector(const AlignedSource&, Index place)> vector_of;
  std::function<std::vector<Scored>(Index left_place)> gains_of = [](Index /*place*/) {
    return std::vector<Scored>();
  };
};

/// Collective. For each owned left concept that is open, the `count` free right concepts that are
/// likest, best first. Small sources are compared pair by pair, and large ones through an index.
std::vector<std::vector<Scored>> nearest_across(parallel::Comm comm, const AlignedSource& left,
                                                const AlignedSource& right, const SeedLinks& seeds,
                                                const PairScore& likeness, Index count);

/// What turns the features of one round into chances.
struct MatchWeights {
  std::vector<double> of_features;
  /// How much likelier than a held-out concept any other is to have no partner, as odds.
  double unmatched_odds = 1;

  bool operator==(const MatchWeights&) const = default;
};
/// Where a fit starts, and all that there is without links to fit on.
MatchWeights prior_weights();

/// Collective, for those that every rank has.
void save_weights(parallel::ArraySink& sink, const std::string& path,
                  std::span<const MatchWeights> rounds);
/// Local.
std::vector<MatchWeights> load_weights(const parallel::ArraySource& saved, const std::string& path);

/// Finds matches in rounds, by bootstrapping from the seed links. In each, what the neighbours of a
/// left concept are believed to match proposes candidates and gives their features, and the chances
/// that follow are the next round's beliefs. Every member is collective.
class Matcher {
 public:
  /// It keeps `kept` candidates for each concept, or more.
  Matcher(parallel::Comm comm, const AlignedSource& left, const AlignedSource& right,
          const SeedLinks& seeds, bool uses_spelling, Index kept);

  /// Uses the embeddings of this model's shared space from now on. Until then, there are none. Axes
  /// that were found with a link give it away, even through the embeddings of its neighbours. So
  /// held-out links may be judged only in the space of a model that was factored without them.
  void use_space(const query::Session& space);
  /// Renews the candidates, with their features and availabilities.
  void begin_round(const MatchWeights& weights);
  /// Scores them again if `weights` are others, and sorts the candidates.
  void end_round(const MatchWeights& weights);
  /// Leaves each concept one candidate at most, and if the links are one to one, no two the same.
  void keep_best_matches();

  /// Between rounds.
  void save(parallel::ArraySink& sink) const;
  void restore(const parallel::ArraySource& saved);

  /// Both are local. One matcher may go on from what another believes.
  CandidateMatches take_candidates() { return std::move(candidates_); }
  void start_from(CandidateMatches candidates) { candidates_ = std::move(candidates); }

  /// Likeliest first.
  const CandidateMatches& candidates() const { return candidates_; }
  const SeedLinks& seeds() const { return seeds_; }
  /// Or without --spelling, by text.
  const std::vector<std::vector<Scored>>& by_name() const {
    return uses_spelling_ ? by_name_ : by_text_;
  }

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
  void renew_candidates(Index place, NeighbourhoodComparer& comparer);
  void set_chances(const MatchWeights& weights);

  parallel::Comm comm_;
  const AlignedSource& left_;
  const AlignedSource& right_;
  SeedLinks seeds_;
  bool uses_spelling_;
  Index kept_;
  /// For each owned left concept, the right ones that are nearest by embedding, by name and by
  /// text.
  std::vector<std::vector<Scored>> by_embedding_;
  std::vector<std::vector<Scored>> by_name_;
  std::vector<std::vector<Scored>> by_text_;
  const query::Session* space_ = nullptr;
  std::unique_ptr<Cache<Index, Profile>> right_profiles_;
  /// Whether the candidates' features are those of another space.
  bool are_profiles_stale_ = false;
  CandidateMatches candidates_;
  /// For each right place that has been met, 1 if it is free and otherwise 2.
  graph::ZeroedNumbers freedoms_;
  /// Both are those of the round that has begun.
  std::optional<Assignment> assignment_;
  MatchWeights last_weights_;
};

}  // namespace blendspace::curation
