#include "curation/align/schedule.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/estimate.hpp"
#include "core/log.hpp"

namespace blendspace::curation {
namespace {

using MatchStage = MatchSchedule::Stage;

/// Each round carries the links one step further. They end when two of them have added less than
/// this share to what is matched.
constexpr double least_growth = 0.005;
constexpr std::size_t fewest_rounds = 3;
constexpr std::size_t most_rounds = 20;
/// Between graphs of the same things, later rounds still correct matches without adding any.
constexpr std::size_t usual_rounds = 10;
constexpr std::size_t usual_rounds_if_large = 7;
constexpr Index rounds_repeated_if_large = 2;
/// If neighbours find fewer of the held-out links, the two graphs are only alike, and not of the
/// same things. The shared space is then worth the cost of factoring it for each trial.
constexpr double hits_of_same_things = 0.3;
/// Carrying links further gains nothing there.
constexpr std::size_t rounds_with_space = 2;
/// What is left of a confidence that nothing bears out.
constexpr double trust_in_bare_names = 0.25;
constexpr double trust_without_hits = 0.05;

constexpr const char* by_neighbours_path = "/schedule/by_neighbours";
constexpr const char* with_space_path = "/schedule/with_space";
constexpr const char* matched_path = "/schedule/matched";
constexpr const char* counts_path = "/schedule/counts";
constexpr const char* trust_path = "/schedule/trust";

bool is_flat(std::span<const double> matched) {
  return matched.size() >= most_rounds ||
         (matched.size() >= fewest_rounds &&
          matched.back() <= (1 + least_growth) * matched[matched.size() - 3]);
}

/// As by the rule of succession, n right answers vouch for a confidence of about n / (n + 1).
double trust_from(double found_chances) {
  return (found_chances + trust_without_hits) / (found_chances + 1);
}

/// With Wilson's 95% interval.
void log_accuracy(const CrossValidation::Accuracy& accuracy) {
  constexpr double z = deviations_for_95_percent;
  if (accuracy.asked == 0) return;
  const auto asked = static_cast<double>(accuracy.asked);
  const double rate = accuracy.hit_rate();
  const double middle = (asked * rate + z * z / 2) / (asked + z * z);
  const double reach = z * std::sqrt(asked * rate * (1 - rate) + z * z / 4) / (asked + z * z);
  log::note(
      fmt::format("the best match is right for {:.1f}% of the held-out links ({} of {}; from "
                  "{:.0f}% to {:.0f}%)",
                  100 * rate, with_commas(accuracy.found), with_commas(accuracy.asked),
                  100 * std::max(0.0, middle - reach), 100 * (middle + reach)));
}

}  // namespace

MatchSchedule MatchSchedule::load(const parallel::ArraySource& saved) {
  const Buffer<double> matched = saved.read<double>(matched_path);
  const Buffer<Index> counts = saved.read<Index>(counts_path);
  return {load_weights(saved, by_neighbours_path),
          load_weights(saved, with_space_path),
          {matched.begin(), matched.end()},
          static_cast<Stage>(counts.at(0)),
          counts.at(1),
          saved.read<double>(trust_path).at(0)};
}

void MatchSchedule::save(parallel::ArraySink& sink) const {
  save_weights(sink, by_neighbours_path, by_neighbours);
  save_weights(sink, with_space_path, with_space);
  sink.write_once(matched_path, matched);
  sink.write_once(counts_path, std::array{static_cast<Index>(stage), followed});
  sink.write_once(trust_path, std::array{trust});
}

void settle_by_validation(CrossValidation& validation, const query::Session& session,
                          const SeedLinks& seeds, Resumable& checkpoints, MatchSchedule& schedule,
                          Matcher& matcher) {
  if (schedule.stage == MatchStage::with_space) validation.add_spaces(session);
  if (const parallel::ArraySource* saved = checkpoints.saved()) validation.restore(*saved);
  const auto run_round = [&](std::vector<MatchWeights>& rounds) {
    rounds.push_back(validation.round());
    schedule.matched.push_back(validation.matched());
    log::note(fmt::format("trials, round {}: about {} matched", schedule.matched.size(),
                          with_commas(std::llround(schedule.matched.back()))));
    checkpoints.offer(std::ssize(schedule.matched), [&](parallel::ArraySink& sink) {
      schedule.save(sink);
      validation.save(sink);
    });
  };

  if (schedule.stage == MatchStage::until_flat) {
    while (!is_flat(schedule.matched)) run_round(schedule.by_neighbours);
    if (validation.accuracy().hit_rate() >= hits_of_same_things) {
      schedule.stage = MatchStage::usual_rounds;
    } else if (!seeds.are_shared_labels && !session.model.is_transposed()) {
      // In the other two cases the blend cannot be factored without some of the links.
      log::note(
          "neighbours alone find few links, so the blend is factored again without the held-out "
          "ones");
      validation.add_spaces(session);
      schedule.stage = MatchStage::with_space;
    }
  }
  while (schedule.stage == MatchStage::usual_rounds &&
         schedule.by_neighbours.size() <
             (validation.is_large() ? usual_rounds_if_large : usual_rounds))
    run_round(schedule.by_neighbours);
  while (schedule.stage == MatchStage::with_space && schedule.with_space.size() < rounds_with_space)
    run_round(schedule.with_space);

  const CrossValidation::Accuracy accuracy = validation.accuracy();
  log_accuracy(accuracy);
  const MatchWeights& last =
      (schedule.with_space.empty() ? schedule.by_neighbours : schedule.with_space).back();
  log::note(fmt::format("the features' weights are {:.2f}", fmt::join(last.of_features, " ")));
  schedule.trust = trust_from(accuracy.found_chances);
  schedule.stage = MatchStage::settled;
  if (!validation.is_large()) return;
  matcher.start_from(validation.take_candidates());
  schedule.followed = std::ssize(schedule.matched) - rounds_repeated_if_large;
}

bool is_in_doubt(const MatchSchedule& schedule) { return schedule.trust < trust_from(1); }

MatchSchedule schedule_by_names(bool are_borne_out) {
  return {.by_neighbours = std::vector(usual_rounds, prior_weights()),
          .stage = MatchStage::settled,
          .trust = are_borne_out ? 1 : trust_in_bare_names};
}

void follow(MatchSchedule& schedule, const query::Session& session, Resumable& checkpoints,
            Matcher& matcher) {
  const Index by_neighbours = std::ssize(schedule.by_neighbours);
  const Index all = by_neighbours + std::ssize(schedule.with_space);
  if (schedule.followed > by_neighbours && schedule.followed < all) matcher.use_space(session);

  Progress progress("matching");
  while (schedule.followed < all) {
    const Index round = schedule.followed;
    if (round == by_neighbours) matcher.use_space(session);
    const MatchWeights& weights = round < by_neighbours
                                      ? schedule.by_neighbours[round]
                                      : schedule.with_space[round - by_neighbours];
    matcher.begin_round(weights);
    matcher.end_round(weights);
    progress.update(static_cast<double>(++schedule.followed), static_cast<double>(all));
    checkpoints.offer(all + schedule.followed, [&](parallel::ArraySink& sink) {
      schedule.save(sink);
      matcher.save(sink);
    });
  }
}

}  // namespace blendspace::curation
