#include "curation/audit/classifier.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <utility>

#include "core/sorted.hpp"
#include "curation/choices.hpp"
#include "parallel/structs.hpp"

namespace blendspace::curation {
namespace {

constexpr const char* separations_path = "/classifier/separations";
constexpr const char* weights_path = "/classifier/weights";

constexpr const char* trusts_path = "/classifier/trusts";

constexpr std::size_t folds = 3;
constexpr Index fewest_of_a_kind = 20;
constexpr double prior_spread = 1;
/// An AUC beats chance if it lies this many standard errors above this. A little more than a half
/// is asked, since plantings share their real assertions, and the ranker has seen some of those.
constexpr double standard_errors = 3;
constexpr double chance_auc = 0.52;

/// An assertion may be an example in several plantings, and must stay in one fold.
std::size_t fold_of(const AuditExample& example) {
  return learning::hash_of(0, example.triple) % folds;
}

struct Fitted {
  std::vector<double> weights;
  /// For each of this rank's examples, by weights that were fitted on the other folds.
  std::vector<double> held_out_scores;
};

/// `offset` makes up for there being more real examples than mistakes of this kind.
Fitted fit_against(parallel::Comm comm, std::span<const AuditExample> examples, Mistake kind,
                   std::size_t width, float offset) {
  const auto counts = [&](const AuditExample& each) {
    return each.is_real || each.mistake == kind;
  };
  const std::vector<double> zeros(width, 0.0);
  Fitted fitted{zeros, std::vector<double>(examples.size())};
  for (std::size_t fold = 0; fold < folds; ++fold) {
    Choices choices(width);
    for (const AuditExample& each : examples) {
      if (!counts(each) || fold_of(each) == fold) continue;
      choices.begin(each.key);
      choices.add(each.features, offset, each.is_real);
    }
    const std::vector<double> weights = choices.fit(comm, zeros, prior_spread, zeros);
    for (std::size_t i = 0; i < width; ++i) fitted.weights[i] += weights[i] / folds;
    for (std::size_t e = 0; e < examples.size(); ++e) {
      if (fold_of(examples[e]) == fold)
        fitted.held_out_scores[e] = weighted_sum(weights, examples[e].features);
    }
  }

  // Platt's scaling takes back what the weights have fitted by chance.
  Choices choices(2);
  for (std::size_t e = 0; e < examples.size(); ++e) {
    if (!counts(examples[e])) continue;
    choices.begin(examples[e].key);
    choices.add(std::array{1.0F, static_cast<float>(fitted.held_out_scores[e])}, offset,
                examples[e].is_real);
  }
  std::vector<double> line = choices.fit(comm, {0, 0}, prior_spread, {0, 0});
  if (line[1] < 0) line = {0, 0};
  for (double& weight : fitted.weights) weight *= line[1];
  fitted.weights.front() += line[0];
  for (double& score : fitted.held_out_scores) score = line[0] + line[1] * score;
  return fitted;
}

/// Given the log-odds against each kind of mistake, those against one of any kind.
double against_any(std::span<const double> log_odds) {
  if (log_odds.empty()) return 0;
  const double least = std::ranges::min(log_odds);
  double sum = 0;
  for (const double each : log_odds) sum += std::exp(least - each);
  return least - std::log(sum / static_cast<double>(log_odds.size()));
}

struct Judged {
  double score;
  bool is_real;
  Triple triple = {};
};

Classifier::Separation separation_of(parallel::Comm comm, const std::vector<Judged>& mine) {
  std::array<std::vector<double>, 2> scores;
  for (const Judged& each : comm.all_gather(mine))
    scores[each.is_real ? 1 : 0].push_back(each.score);
  auto& [made_up, real] = scores;
  Classifier::Separation found{.real = std::ssize(real), .made_up = std::ssize(made_up)};
  if (real.empty() || made_up.empty()) return found;
  std::ranges::sort(made_up);
  // A tie is half a win.
  Index half_wins = 0;
  for (const double score : real) {
    const auto ties = with_key(made_up, score);
    half_wins += 2 * (ties.data() - made_up.data()) + std::ssize(ties);
  }
  found.auc = static_cast<double>(half_wins) / static_cast<double>(2 * found.real * found.made_up);
  return found;
}

/// Collective. One classifier serves all relations, so in one that is hard to predict, many real
/// assertions look made up. This compares the two sorts' shares among the lowest scores, as a
/// logarithm, and gives each relation's figure as a share of the usual one.
std::vector<double> trusts_of(parallel::Comm comm, const std::vector<Judged>& mine) {
  constexpr double lowest_share = 0.15;
  // What is usual counts as so many examples of each sort.
  constexpr double prior_examples = 15;
  constexpr double least_trust = 0.1;
  const std::vector<Judged> all = comm.all_gather(mine);
  std::vector<double> made_up;
  Relation relations = 0;
  for (const Judged& each : all) {
    if (!each.is_real) made_up.push_back(each.score);
    relations = std::max(relations, each.triple.relation + 1);
  }
  if (made_up.empty() || made_up.size() == all.size()) return {};
  std::ranges::sort(made_up);
  const double cut =
      made_up[static_cast<std::size_t>(lowest_share * static_cast<double>(made_up.size()))];
  // For the made-up ones and the real ones: how many, and how many of them are low.
  using Tally = std::array<std::array<double, 2>, 2>;
  std::vector<Tally> tallies(relations, Tally{});
  Tally overall{{{1, 1}, {1, 1}}};
  for (const Judged& each : all) {
    for (Tally* tally : {&tallies[each.triple.relation], &overall}) {
      (*tally)[each.is_real ? 1 : 0][0] += 1;
      (*tally)[each.is_real ? 1 : 0][1] += each.score <= cut ? 1 : 0;
    }
  }
  const auto log_ratio = [&](const Tally& tally) {
    const auto low_share = [&](std::size_t sort) {
      return (tally[sort][1] + prior_examples * overall[sort][1] / overall[sort][0]) /
             (tally[sort][0] + prior_examples);
    };
    return std::log(low_share(1) / low_share(0));
  };
  // The usual figure is that of the middle example's relation, which hard ones hardly move.
  std::vector<double> of_examples;
  of_examples.reserve(all.size());
  for (const Judged& each : all) of_examples.push_back(log_ratio(tallies[each.triple.relation]));
  std::ranges::sort(of_examples);
  const double usual = of_examples[of_examples.size() / 2];
  // A small base is planted several times, and so shows the same few real mistakes again and again.
  constexpr std::size_t fewest_low_assertions = 5;
  std::vector<std::set<Triple>> low(relations);
  for (const Judged& each : all) {
    if (each.is_real && each.score <= cut) low[each.triple.relation].insert(each.triple);
  }
  std::vector<double> trusts(relations, 1.0);
  for (Relation r = 0; r < relations && usual < 0; ++r) {
    if (low[r].size() >= fewest_low_assertions)
      trusts[r] = std::clamp(log_ratio(tallies[r]) / usual, least_trust, 1.0);
  }
  return trusts;
}

/// By the variance of the Mann-Whitney statistic.
bool is_above_chance(const Classifier::Separation& found) {
  if (found.real == 0 || found.made_up == 0) return false;
  const auto variance = static_cast<double>(found.real + found.made_up + 1) /
                        static_cast<double>(12 * found.real * found.made_up);
  return found.auc > chance_auc + standard_errors * std::sqrt(variance);
}

}  // namespace

Classifier::Classifier(parallel::Comm comm, std::span<const AuditExample> examples) {
  const std::size_t width = comm.max(examples.empty() ? 0 : examples.front().features.size());
  const auto real = comm.sum<Index>(std::ranges::count(examples, true, &AuditExample::is_real));
  std::vector<std::vector<double>> held_out(examples.size());
  std::vector<Judged> exchanges;
  for (const Mistake kind :
       {Mistake::same_relation, Mistake::any_relation, Mistake::any_concepts}) {
    const auto made_up = comm.sum<Index>(std::ranges::count_if(
        examples, [&](const AuditExample& each) { return !each.is_real && each.mistake == kind; }));
    if (std::min(real, made_up) < fewest_of_a_kind) continue;
    Fitted fitted = fit_against(comm, examples, kind, width,
                                std::log(static_cast<float>(real) / static_cast<float>(made_up)));
    weights_.push_back(std::move(fitted.weights));
    std::vector<Judged> alike;
    for (std::size_t e = 0; e < examples.size(); ++e) {
      held_out[e].push_back(fitted.held_out_scores[e]);
      if (examples[e].mistake == kind && kind != Mistake::any_concepts)
        alike.push_back({fitted.held_out_scores[e], examples[e].is_real});
    }
    if (is_above_chance(separation_of(comm, alike))) beats_chance = true;
    exchanges.insert(exchanges.end(), alike.begin(), alike.end());
  }
  of_exchanges = separation_of(comm, exchanges);
  if (is_above_chance(of_exchanges)) beats_chance = true;
  std::vector<Judged> all;
  all.reserve(examples.size());
  for (std::size_t e = 0; e < examples.size(); ++e)
    all.push_back({against_any(held_out[e]), examples[e].is_real, examples[e].triple});
  of_all = separation_of(comm, all);
  trusts_ = trusts_of(comm, all);
}

Classifier::Classifier(const parallel::ArraySource& saved) {
  const Buffer<Separation> both =
      parallel::read_structs<std::uint64_t, Separation>(saved, separations_path, 0, 2);
  of_all = both[0];
  of_exchanges = both[1];
  for (Index kind = 0; saved.has(weights_path) && kind < saved.rows(weights_path); ++kind) {
    const Buffer<double> weights = saved.read<double>(weights_path, kind, 1);
    weights_.emplace_back(weights.begin(), weights.end());
  }
  beats_chance = !weights_.empty();
  if (!beats_chance) return;
  const Buffer<double> trusts = saved.read<double>(trusts_path);
  trusts_.assign(trusts.begin(), trusts.end());
}

void Classifier::save(parallel::ArraySink& sink) const {
  parallel::write_structs<std::uint64_t>(sink, separations_path, std::array{of_all, of_exchanges},
                                         true);
  if (!beats_chance) return;
  std::vector<double> all;
  for (const std::vector<double>& weights : weights_)
    all.insert(all.end(), weights.begin(), weights.end());
  sink.write_once(weights_path, all, std::ssize(weights_.front()));
  sink.write_once(trusts_path, trusts_);
}

float Classifier::score(Relation relation, const TripleDescriber::Features& features) const {
  if (!beats_chance) return 0;
  std::vector<double> log_odds;
  log_odds.reserve(weights_.size());
  for (const std::vector<double>& weights : weights_)
    log_odds.push_back(weighted_sum(weights, features));
  const double odds = against_any(log_odds);
  return static_cast<float>(odds < 0 && relation < trusts_.size() ? odds * trusts_[relation]
                                                                  : odds);
}

}  // namespace blendspace::curation
