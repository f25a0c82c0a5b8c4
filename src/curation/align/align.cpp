#include "curation/align/align.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <string>
#include <tuple>
#include <vector>

#include "core/error.hpp"
#include "core/estimate.hpp"
#include "core/log.hpp"
#include "curation/align/cross_validation.hpp"
#include "model/older/gaps.hpp"
#include "parallel/merge.hpp"

namespace blendspace::curation {
namespace {

/// Each round carries the links one step further. They end when two of them have added less than
/// this share to what is matched.
constexpr double least_growth = 0.005;
constexpr std::size_t fewest_rounds = 3;
constexpr std::size_t most_rounds = 20;
/// Between graphs of the same things, later rounds still correct matches without adding any.
constexpr std::size_t usual_rounds = 10;
/// If neighbours find fewer of the held-out links, the two graphs are only alike, and not of the
/// same things. The shared space is then worth the cost of factoring it for each trial.
constexpr double hits_of_same_things = 0.3;
/// Carrying links further gains nothing there.
constexpr std::size_t rounds_with_space = 2;
/// With fewer links, names are better judged by whether neighbours bear them out.
constexpr Index fewest_links_to_judge_names = 10;
/// What is left of a confidence that nothing bears out.
constexpr double trust_in_bare_names = 0.25;
constexpr double trust_without_hits = 0.05;
/// The output is a bridge, in which a weight of 0 would mark a pair as no match.
constexpr float least_printed_confidence = 1e-6F;
/// Unless more is asked for, a concept whose best match has less is taken to have no partner.
constexpr double usual_least_confidence = 0.1;
constexpr Index most_listed = 1000;

struct ListedMatch {
  bool operator<(const ListedMatch& other) const {
    return std::tie(other.lead, left, other.confidence, right) <
           std::tie(lead, other.left, confidence, other.right);
  }

  /// The confidence of the left concept's best match.
  float lead;
  float confidence;
  Index left;
  Index right;
};

int source_to_align(const query::Session& session, const std::string& name) {
  const model::StoredModel& model = session.model;
  const auto source = static_cast<int>(model.recipe.source_index(name));
  if (model.description.sources[source].content != model::Content::assertions)
    fail("source {} has no assertions, which `align` needs; name two sources of triples", name);
  if (model.description.sources[source].apart && !session.links.exist())
    model::older::fail_without_links(model.file);
  session.space.require_table(model::Kind::concept_label, source);
  return source;
}

/// How to match from all links: just as the trials did, so that what they show holds for it.
struct MatchSchedule {
  /// For each round, before the shared space has a say and after.
  std::vector<MatchWeights> by_neighbours;
  std::vector<MatchWeights> with_space;
  /// Multiplies every confidence.
  double trust = 1;
};

std::vector<MatchWeights> run_until_flat(CrossValidation& validation) {
  Progress progress("fitting the features' weights");
  std::vector<MatchWeights> rounds;
  std::vector<double> matched;
  while (rounds.size() < most_rounds &&
         (rounds.size() < fewest_rounds ||
          matched.back() > (1 + least_growth) * matched[matched.size() - 3])) {
    rounds.push_back(validation.round());
    matched.push_back(validation.matched());
    progress.update(static_cast<double>(rounds.size()), most_rounds);
  }
  return rounds;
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

MatchSchedule schedule_by_validation(CrossValidation& validation, query::Session& session,
                                     const SeedLinks& seeds) {
  MatchSchedule schedule{.by_neighbours = run_until_flat(validation)};
  const bool are_same_things = validation.accuracy().hit_rate() >= hits_of_same_things;
  while (are_same_things && schedule.by_neighbours.size() < usual_rounds)
    schedule.by_neighbours.push_back(validation.round());
  // In the other two cases the blend cannot be factored without some of the links.
  if (!are_same_things && !seeds.are_shared_labels && !session.model.is_transposed()) {
    log::note(
        "neighbours alone find few links, so the blend is factored again without the held-out "
        "ones");
    validation.add_spaces(session);
    while (schedule.with_space.size() < rounds_with_space)
      schedule.with_space.push_back(validation.round());
  }
  const CrossValidation::Accuracy accuracy = validation.accuracy();
  log_accuracy(accuracy);
  const MatchWeights& last =
      (schedule.with_space.empty() ? schedule.by_neighbours : schedule.with_space).back();
  log::note(fmt::format("the features' weights are {:.2f}", fmt::join(last.of_features, " ")));
  // As by the rule of succession, n right answers vouch for a confidence of about n / (n + 1).
  schedule.trust = (accuracy.found_chances + trust_without_hits) / (accuracy.found_chances + 1);
  if (accuracy.found_chances < 1)
    session.warnings.emplace_back(
        "hardly any held-out link was found again, so no match is sure; either the sources are not "
        "of the same things, or the bridge needs more links");
  return schedule;
}

MatchSchedule schedule_by_names(bool are_borne_out, query::Session& session) {
  session.warnings.emplace_back(fmt::format(
      "there are too few links to calibrate on, or they are only equal labels, so the confidences "
      "are rough{}; check some matches, and build with those as a --bridge",
      are_borne_out ? ""
                    : ", and they are low since like names do not have matching neighbours here"));
  return {.by_neighbours = std::vector(usual_rounds, prior_weights()),
          .trust = are_borne_out ? 1 : trust_in_bare_names};
}

void follow(const MatchSchedule& schedule, const query::Session& session, Matcher& matcher) {
  Progress progress("matching");
  double done = 0;
  const auto run = [&](const std::vector<MatchWeights>& rounds) {
    for (const MatchWeights& weights : rounds) {
      matcher.begin_round(weights);
      matcher.end_round(weights);
      progress.update(
          ++done, static_cast<double>(schedule.by_neighbours.size() + schedule.with_space.size()));
    }
  };
  run(schedule.by_neighbours);
  if (!schedule.with_space.empty()) matcher.use_space(session);
  run(schedule.with_space);
}

[[noreturn]] void fail_without_links(const recipe::Recipe& recipe, const AlignJob& job) {
  for (const recipe::Bridge& bridge : recipe.bridges) {
    if (bridge.weight == 0 &&
        std::minmax(bridge.from, bridge.to) == std::minmax(job.left, job.right))
      fail(
          "the bridge {0} has weight 0, so its links count for nothing; give --spelling, or run "
          "`blendspace build` with --weight {0}=1",
          bridge.name());
  }
  fail(
      "nothing links {0} to {1}, so there is nothing to start from; give --spelling, or run "
      "`blendspace build` with --bridge {0}:{1}=LINKS",
      job.left, job.right);
}

}  // namespace

void align(parallel::Comm comm, query::Session& session, const AlignJob& job,
           const std::function<void(const Correspondence&)>& take) {
  const Index top = job.top.value_or(1);
  if (top < 1 || top > most_listed)
    fail<UsageError>("--top is for each concept, and must be from 1 to {}", most_listed);
  if (job.left == job.right) fail<UsageError>("name two different sources");
  std::array<int, 2> sources{};
  comm.agree([&] {
    session.model.require_cells("`align`");
    sources = {source_to_align(session, job.left), source_to_align(session, job.right)};
  });
  const AlignedSource left(comm, session, sources[0]);
  const AlignedSource right(comm, session, sources[1]);
  const SeedLinks seeds(comm, session, left, right);
  if (seeds.count == 0 && !job.spelling) fail_without_links(session.model.recipe, job);
  log::note(fmt::format("{} of {} {} links already, {}", with_commas(seeds.count),
                        counted(left.owners.total(), "concept"), seeds.count == 1 ? "has" : "have",
                        seeds.are_one_to_one ? "one to one" : "not one to one"));
  Matcher matcher(comm, left, right, seeds, job.spelling, top);
  MatchSchedule schedule;
  // Links that are equal labels would show that spelling is never wrong.
  if (job.spelling && (seeds.count < fewest_links_to_judge_names || seeds.are_shared_labels)) {
    schedule = schedule_by_names(
        neighbours_bear_out_names(comm, left, right, seeds, matcher.by_name()), session);
  } else {
    CrossValidation validation(comm, left, right, seeds, job.spelling);
    schedule = schedule_by_validation(validation, session, seeds);
  }
  follow(schedule, session, matcher);
  if (top == 1) matcher.keep_best_matches();

  // Where a word may have many translations, a low confidence does not mean that it has none.
  const double least =
      job.min_confidence.value_or(job.top || !seeds.are_one_to_one ? 0 : usual_least_confidence);
  const auto confidence = [&](const CandidateMatch& candidate) {
    return std::max(least_printed_confidence,
                    static_cast<float>(schedule.trust * candidate.chance));
  };
  std::vector<ListedMatch> listed;
  Index matched = 0;
  for (Index place = left.owners.begin(); place < left.owners.end(); ++place) {
    const std::vector<CandidateMatch>& own = matcher.candidates()[place - left.owners.begin()];
    for (Index s = 0; s < std::min(top, std::ssize(own)) && confidence(own[s]) >= least; ++s) {
      listed.push_back({confidence(own[0]), confidence(own[s]), place, own[s].right});
      if (s == 0) ++matched;
    }
  }
  log::note(fmt::format("{} of the other {} have a match with a confidence of {} or more",
                        with_commas(comm.sum(matched)),
                        with_commas(left.owners.total() - seeds.count), least));
  std::sort(listed.begin(), listed.end());
  parallel::visit_in_order(comm, listed, std::numeric_limits<Index>::max(),
                           [&](const ListedMatch& each) {
                             take({left.name(each.left), right.name(each.right), each.confidence});
                           });
}

}  // namespace blendspace::curation
