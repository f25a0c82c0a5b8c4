#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "curation/align/matcher.hpp"
#include "curation/choices.hpp"
#include "store/scratch.hpp"

namespace blendspace::curation {

/// Cross-validation of an alignment. Each *trial* is a Matcher that goes without one fold of the
/// links, and the clues are weighed by how well the trials find their folds again. Every member is
/// collective.
class Trials {
 public:
  Trials(parallel::Comm comm, const Side& left, const Side& right, const Seeds& seeds,
         bool uses_spelling);

  /// Runs a round of each trial, and returns the weighing that was fitted for it.
  Weighing round();
  /// From now on, each trial also looks at the space that `session` would have without its fold.
  void add_spaces(const query::Session& session);
  /// How many concepts the trials believe to have matched, in all.
  double matched() const;

  struct Outcome {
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
  Outcome outcome() const;

 private:
  /// Calls `visit(seeds, place, suitors)` for each held-out concept that this rank owns.
  template <class Visit>
  void for_each_held_out(Visit visit) const;
  std::vector<double> fit(const std::function<bool(Index place)>& uses) const;
  void reweigh_loneliness();

  parallel::Comm comm_;
  const Side& left_;
  std::deque<store::ScratchName> space_files_;
  std::deque<query::Session> spaces_;
  std::deque<Matcher> trials_;
  Weighing weighing_ = usual_weighing();
};

}  // namespace blendspace::curation
