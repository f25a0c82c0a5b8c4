#pragma once

#include <deque>
#include <span>
#include <vector>

#include "curation/align/matcher.hpp"
#include "store/scratch.hpp"

namespace blendspace::curation {

/// Cross-validation of an alignment. Each *trial* is a Matcher that goes without one fold of the
/// links, and the features are weighed by how well the trials find their folds again. Every member
/// is collective.
class CrossValidation {
 public:
  CrossValidation(parallel::Comm comm, const AlignedSource& left, const AlignedSource& right,
                  const SeedLinks& seeds, bool uses_spelling);

  /// Runs a round of each trial, and returns the weights that were fitted for it.
  MatchWeights round();
  /// From now on, each trial also looks at the space that `session` would have without its fold.
  void add_spaces(const query::Session& session);
  /// Between rounds, and without the spaces.
  void save(parallel::ArraySink& sink) const;
  void restore(const parallel::ArraySource& saved);
  /// Whether the sources are so large that there is one trial, and little time for more rounds.
  bool is_large() const { return is_large_; }
  /// Local. That trial's candidates, which it then lacks.
  CandidateMatches take_candidates() { return trials_.front().take_candidates(); }
  /// How many concepts the trials believe to have matched, in all.
  double matched() const;

  struct Accuracy {
    double hit_rate() const {
      return asked > 0 ? static_cast<double>(found) / static_cast<double>(asked) : 0;
    }
    /// The held-out concepts whose partner could be found, and those whose best match is one.
    Index asked = 0;
    Index found = 0;
    /// The sum of the chances of those best matches.
    double found_chances = 0;
  };
  /// Each held-out concept is judged by weights that were fitted on others.
  Accuracy accuracy() const;

 private:
  /// Calls `visit(seeds, place, candidates)` for each held-out concept that this rank owns.
  template <class Visit>
  void for_each_held_out(Visit visit) const;
  std::vector<double> fit(const std::function<bool(Index place)>& uses) const;
  void update_unmatched_odds();

  parallel::Comm comm_;
  const AlignedSource& left_;
  std::deque<store::ScratchName> space_files_;
  std::deque<query::Session> spaces_;
  std::deque<Matcher> trials_;
  bool is_large_ = false;
  MatchWeights weights_ = prior_weights();
};

/// Collective. Whether concepts that are matched by their names alone have matching neighbours
/// clearly more often than chance would have it. If not, the names may be mere ids. `by_name` has,
/// for each owned left concept, the right ones with the likest names, best first.
bool neighbours_bear_out_names(parallel::Comm comm, const AlignedSource& left,
                               const AlignedSource& right, const SeedLinks& seeds,
                               std::span<const std::vector<Scored>> by_name);

}  // namespace blendspace::curation
