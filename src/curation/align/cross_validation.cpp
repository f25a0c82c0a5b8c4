#include "curation/align/cross_validation.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/random.hpp"
#include "curation/choices.hpp"
#include "pipeline/factor_again.hpp"

namespace blendspace::curation {
namespace {

/// A trial should be like the alignment from all links, so a fold is a small share of them.
constexpr Index most_folds = 8;
/// There are as many folds as it takes to hold out this many links, as far as the work allows.
/// Where it does not, they grow up to `widest_fold`.
constexpr double wanted_held_out = 500;
constexpr Index most_concepts_in_all_trials = 100'000;
constexpr double widest_fold = 0.25;
/// More would only take longer to fit on.
constexpr double most_held_out = 2000;
/// How far a weight is expected to lie from the usual one.
constexpr double weight_spread = 2;

constexpr const char* next_weights_path = "/next_weights";
std::string trial_group(std::size_t trial) { return "/trials/" + std::to_string(trial); }

}  // namespace

CrossValidation::CrossValidation(parallel::Comm comm, const AlignedSource& left,
                                 const AlignedSource& right, const SeedLinks& seeds,
                                 bool uses_spelling)
    : comm_(comm), left_(left) {
  const double wanted_share = wanted_held_out / static_cast<double>(seeds.count);
  const Index affordable =
      most_concepts_in_all_trials / (left.owners.total() + right.owners.total());
  const Index folds = std::clamp<Index>(
      std::min(affordable, static_cast<Index>(std::ceil(wanted_share * most_folds))), 1,
      most_folds);
  const double share = std::min(
      {std::clamp(wanted_share / static_cast<double>(folds), 1.0 / most_folds, widest_fold),
       1 / static_cast<double>(folds), most_held_out / static_cast<double>(seeds.count)});
  is_large_ = affordable == 0;
  for (Index fold = 0; fold < folds; ++fold)
    trials_.emplace_back(comm, left, right, seeds.without_fold(fold, share), uses_spelling, 1);
}

template <class Visit>
void CrossValidation::for_each_held_out(Visit visit) const {
  for (const Matcher& trial : trials_) {
    for (Index place = left_.owners.begin(); place < left_.owners.end(); ++place) {
      if (trial.seeds().is_held_out(place))
        visit(trial.seeds(), place, trial.candidates()[place - left_.owners.begin()]);
    }
  }
}

std::vector<double> CrossValidation::fit(const std::function<bool(Index)>& uses) const {
  Choices choices(match_feature_count);
  for_each_held_out(
      [&](const SeedLinks& seeds, Index place, const std::vector<CandidateMatch>& candidates) {
        if (!uses(place)) return;
        const std::vector<Index> partners = seeds.partners(place);
        choices.begin(place);
        for (const CandidateMatch& candidate : candidates)
          choices.add(numbers_of(candidate.features), std::log(candidate.availability),
                      std::ranges::count(partners, candidate.right) > 0);
      });
  return choices.fit(comm_, prior_weights().of_features, weight_spread, weights_.of_features);
}

MatchWeights CrossValidation::round() {
  for (Matcher& trial : trials_) trial.begin_round(weights_);
  weights_.of_features = fit([](Index /*place*/) { return true; });
  for (Matcher& trial : trials_) trial.end_round(weights_);
  MatchWeights used = weights_;
  update_unmatched_odds();
  return used;
}

void CrossValidation::add_spaces(const query::Session& session) {
  for (Matcher& trial : trials_) {
    const std::string& path = space_files_.emplace_back(comm_).path();
    pipeline::factor_with_fewer_links(
        comm_, session.model.file.path(),
        [&](std::string_view first, std::string_view second) {
          return trial.seeds().may_use(first, second);
        },
        path);
    comm_.agree([&] { spaces_.emplace_back(path); });
    trial.use_space(spaces_.back());
  }
}

/// How many concepts have no partner cannot be known from the links. So this takes a step of EM
/// towards the share that the chances themselves suggest (Saerens, Latinne and Decaestecker 2002).
void CrossValidation::update_unmatched_odds() {
  // Concepts that are only harder than the linked ones look unmatched too, and would drive it on.
  constexpr double most_odds = 5;
  constexpr double least_odds = 0.05;
  // For the other concepts and then the held-out ones: the chances that a candidate is right, and
  // that none is.
  std::array<Index, 4> sums{};
  for (const Matcher& trial : trials_) {
    for (Index place = left_.owners.begin(); place < left_.owners.end(); ++place) {
      if (!trial.seeds().is_open(place)) continue;
      double paired = 0;
      for (const CandidateMatch& candidate : trial.candidates()[place - left_.owners.begin()])
        paired += candidate.chance;
      Index* of_group = &sums[trial.seeds().is_held_out(place) ? 2 : 0];
      of_group[0] += in_chance_units(paired);
      of_group[1] += in_chance_units(std::max(0.0, 1 - paired));
    }
  }
  comm_.reduce_in_place(sums);
  const auto odds = [&](std::size_t group) {
    return (static_cast<double>(sums[group + 1]) * chance_unit + 1) /
           (static_cast<double>(sums[group]) * chance_unit + 1);
  };
  // Even if all have partners, those that are not among their candidates stay unmatched.
  const double missed = 1 - SeedLinks::hidden_share * (1 + odds(2)) / odds(2);
  weights_.unmatched_odds = std::clamp(odds(0) / odds(2), std::max(least_odds, missed), most_odds);
}

void CrossValidation::save(parallel::ArraySink& sink) const {
  save_weights(sink, next_weights_path, {&weights_, 1});
  for (std::size_t t = 0; t < trials_.size(); ++t) {
    parallel::GroupSink group(sink, trial_group(t));
    trials_[t].save(group);
  }
}

void CrossValidation::restore(const parallel::ArraySource& saved) {
  comm_.agree([&] { weights_ = load_weights(saved, next_weights_path).at(0); });
  for (std::size_t t = 0; t < trials_.size(); ++t)
    trials_[t].restore(parallel::GroupSource(saved, trial_group(t)));
}

double CrossValidation::matched() const {
  Index sum = 0;
  for (const Matcher& trial : trials_) {
    for (const std::vector<CandidateMatch>& own : trial.candidates())
      sum += own.empty() ? 0 : in_chance_units(own.front().chance);
  }
  return static_cast<double>(comm_.sum(sum)) * chance_unit;
}

CrossValidation::Accuracy CrossValidation::accuracy() const {
  Index asked = 0;
  Index found = 0;
  Index chances = 0;
  for (const std::uint64_t half : {0U, 1U}) {
    const std::vector<double> weights = fit([&](Index place) { return mix(place) % 2 != half; });
    for_each_held_out(
        [&](const SeedLinks& seeds, Index place, const std::vector<CandidateMatch>& candidates) {
          const std::vector<Index> partners = seeds.partners(place);
          if (mix(place) % 2 != half ||
              std::ranges::none_of(partners, [&](Index right) { return seeds.is_free(right); }))
            return;
          ++asked;
          const auto best =
              std::ranges::max_element(candidates, {}, [&](const CandidateMatch& candidate) {
                return weighted_sum(weights, numbers_of(candidate.features)) +
                       std::log(candidate.availability);
              });
          if (best == candidates.end() || std::ranges::count(partners, best->right) == 0) return;
          ++found;
          chances += in_chance_units(best->chance);
        });
  }
  return {comm_.sum(asked), comm_.sum(found),
          static_cast<double>(comm_.sum(chances)) * chance_unit};
}

}  // namespace blendspace::curation
