#include "curation/align/align.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <string>
#include <tuple>
#include <vector>

#include "core/error.hpp"
#include "core/log.hpp"
#include "curation/align/reasons.hpp"
#include "curation/align/schedule.hpp"
#include "curation/text_evidence.hpp"
#include "model/older/gaps.hpp"
#include "parallel/merge.hpp"

namespace blendspace::curation {
namespace {

/// With fewer links, names are better judged by whether neighbours bear them out.
constexpr Index fewest_links_to_judge_names = 10;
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
  MatchParts parts;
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
  AlignedSource left(comm, session, sources[0]);
  const AlignedSource right(comm, session, sources[1]);
  const SeedLinks seeds(comm, session, left, right);
  const TextEvidence text(comm, session);
  // Links that are equal labels have one text for both sides, which would never be wrong.
  if (seeds.count == 0 || !seeds.are_shared_labels) left.texts = text.texts();
  const bool goes_by_words = job.spelling || (left.texts != nullptr && seeds.count == 0);
  if (seeds.count == 0 && !goes_by_words) fail_without_links(session.model.recipe, job);
  log::note(fmt::format("{} of {} {} links already, {}", with_commas(seeds.count),
                        counted(left.owners.total(), "concept"), seeds.count == 1 ? "has" : "have",
                        seeds.are_one_to_one ? "one to one" : "not one to one"));
  Matcher matcher(comm, left, right, seeds, job.spelling, top);
  Resumable checkpoints(
      comm, session, job.checkpoint,
      fmt::format("the command: align\nthe pair of sources: {} {}\n--spelling: {}\n--top: {}\n",
                  job.left, job.right, job.spelling, top));
  MatchSchedule schedule;
  if (const parallel::ArraySource* saved = checkpoints.saved())
    comm.agree([&] { schedule = MatchSchedule::load(*saved); });
  const bool is_settled = schedule.stage == MatchSchedule::Stage::settled;
  if (is_settled) matcher.restore(*checkpoints.saved());
  // Links that are equal labels would show that spelling is never wrong.
  if (goes_by_words && (seeds.count < fewest_links_to_judge_names || seeds.are_shared_labels)) {
    if (!is_settled)
      schedule =
          schedule_by_names(neighbours_bear_out_names(comm, left, right, seeds, matcher.by_name()));
    session.warnings.emplace_back(fmt::format(
        "there are too few links to calibrate on, or they are only equal labels, so the "
        "confidences are rough{}; check some matches, and build with those as a --bridge",
        schedule.trust == 1
            ? ""
            : ", and they are low since like names do not have matching neighbours here"));
  } else {
    if (!is_settled) {
      CrossValidation validation(comm, left, right, seeds, job.spelling);
      settle_by_validation(validation, session, seeds, checkpoints, schedule, matcher);
    }
    if (is_in_doubt(schedule))
      session.warnings.emplace_back(
          "hardly any held-out link was found again, so no match is sure; either the sources are "
          "not of the same things, or the bridge needs more links");
  }
  follow(schedule, session, checkpoints, matcher);

  if (top == 1) matcher.keep_best_matches();

  // Where a word may have many translations, a low confidence does not mean that it has none.
  const double least =
      job.min_confidence.value_or(job.top || !seeds.are_one_to_one ? 0 : usual_least_confidence);
  const auto confidence = [&](const CandidateMatch& candidate) {
    return std::max(least_printed_confidence,
                    static_cast<float>(schedule.trust * candidate.chance));
  };
  const MatchWeights& weights =
      (schedule.with_space.empty() ? schedule.by_neighbours : schedule.with_space).back();
  std::vector<ListedMatch> listed;
  Index matched = 0;
  for (Index place = left.owners.begin(); place < left.owners.end(); ++place) {
    const std::vector<CandidateMatch>& own = matcher.candidates()[place - left.owners.begin()];
    for (Index s = 0; s < std::min(top, std::ssize(own)) && confidence(own[s]) >= least; ++s) {
      listed.push_back({confidence(own[0]), confidence(own[s]), place, own[s].right,
                        parts_of(own[s].features, weights)});
      if (s == 0) ++matched;
    }
  }
  log::note(fmt::format("{} of the other {} have a match with a confidence of {} or more",
                        with_commas(comm.sum(matched)),
                        with_commas(left.owners.total() - seeds.count), least));
  std::sort(listed.begin(), listed.end());
  parallel::visit_in_order(comm, listed, std::numeric_limits<Index>::max(),
                           [&](const ListedMatch& each) {
                             take({left.name(each.left), right.name(each.right), each.confidence,
                                   job.explain ? reasons_for_match(session, seeds, left, each.left,
                                                                   right, each.right, each.parts)
                                               : std::vector<Reason>()});
                           });
  checkpoints.clear();
}

}  // namespace blendspace::curation
