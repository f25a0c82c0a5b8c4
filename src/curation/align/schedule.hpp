#pragma once

#include <vector>

#include "curation/align/cross_validation.hpp"
#include "curation/resumable.hpp"

namespace blendspace::curation {

/// How to match from all links: just as the trials did, so that what they show holds for it. It
/// also says how far the job has come, and a checkpoint holds it.
struct MatchSchedule {
  /// Local.
  static MatchSchedule load(const parallel::ArraySource& saved);
  /// Collective.
  void save(parallel::ArraySink& sink) const;

  /// For each round, before the shared space has a say and after.
  std::vector<MatchWeights> by_neighbours;
  std::vector<MatchWeights> with_space;
  /// After each round by neighbours, how many concepts the trials believed to have matched.
  std::vector<double> matched;

  /// The trials go on until they are flat. Between graphs of the same things they then run for the
  /// usual number of rounds, and between others they turn to the space.
  enum class Stage : Index { until_flat, usual_rounds, with_space, settled };
  Stage stage = Stage::until_flat;
  /// Once it is settled: the rounds that have been run from all links.
  Index followed = 0;
  /// Multiplies every confidence.
  double trust = 1;
};

/// Collective. Runs the trials, from where the checkpoint left them, until the schedule is settled.
/// Where the sources are large, `matcher` goes on from the trial, and repeats only its last rounds.
void settle_by_validation(CrossValidation& validation, const query::Session& session,
                          const SeedLinks& seeds, Resumable& checkpoints, MatchSchedule& schedule,
                          Matcher& matcher);

/// Local. Without trials. `are_borne_out` is what `neighbours_bear_out_names` found.
MatchSchedule schedule_by_names(bool are_borne_out);

/// Collective. Runs the rounds that are left.
void follow(MatchSchedule& schedule, const query::Session& session, Resumable& checkpoints,
            Matcher& matcher);

/// Local. Whether the trials found hardly any link again.
bool is_in_doubt(const MatchSchedule& schedule);

}  // namespace blendspace::curation
