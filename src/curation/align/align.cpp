#include "curation/align/align.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <limits>
#include <memory>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "core/error.hpp"
#include "core/log.hpp"
#include "curation/align/matcher.hpp"
#include "parallel/merge.hpp"
#include "pipeline/unlinked.hpp"
#include "store/scratch.hpp"

namespace blendspace::curation {
namespace {

/// Each round carries the links one step further. Later ones change little.
constexpr int first_rounds = 2;
constexpr int further_rounds = 8;
constexpr int final_rounds = 3;
/// If the first rounds find fewer of the held-out links, the two graphs are only alike, and not of
/// the same things. Carrying links further then gains nothing, and the shared space is worth the
/// cost of judging it directly.
constexpr double hits_of_same_things = 0.3;
/// With fewer links, too few could be held out to weigh the clues.
constexpr Index fewest_fitted_links = 40;
/// Unless more is asked for, a concept whose best match has less is taken to have no partner.
constexpr double usual_least_confidence = 0.1;
constexpr Index most_listed = 1000;

struct Listed {
  bool operator<(const Listed& other) const {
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
  const model::Model& model = session.model;
  const auto source = static_cast<int>(model.recipe.source_index(name));
  if (model.description.sources[source].content != model::Content::assertions)
    fail("source {} has no assertions, which `align` needs; name two sources of triples", name);
  if (model.description.sources[source].apart && !session.links.exist())
    fail("{} has format 1, which did not keep a bridge's links; run `blendspace build` again",
         model.file.path());
  session.space.require_table(model::Kind::concept_label, source);
  return source;
}

void run_rounds(Matcher& matcher, int count, bool fits) {
  Progress progress("matching");
  for (int round = 0; round < count; ++round) {
    matcher.round(fits);
    progress.update(round + 1, count);
  }
}

void end_fitting(const Matcher& matcher, Seeds& seeds) {
  log::note(fmt::format("the best match is right for {:.1f}% of the held-out links",
                        100 * matcher.held_out_hits()));
  log::note(fmt::format("the clues' weights are {:.2f}", fmt::join(matcher.weights(), " ")));
  seeds.restore();
}

/// Weighs the clues on held-out links, and then matches from all links.
void match_with_fitting(parallel::Comm comm, const query::Session& session, Matcher& matcher,
                        Seeds& seeds) {
  run_rounds(matcher, first_rounds, true);
  if (matcher.held_out_hits() >= hits_of_same_things || seeds.are_shared_labels ||
      session.model.is_transposed()) {
    run_rounds(matcher, further_rounds, true);
    end_fitting(matcher, seeds);
    return run_rounds(matcher, final_rounds, false);
  }
  log::note(
      "neighbours alone find few links, so the blend is factored again without the held-out ones, "
      "in the current folder");
  const store::ScratchName scratch(comm, "align");
  pipeline::factor_with_fewer_links(
      comm, session.model.file.path(),
      [&](std::string_view first, std::string_view second) {
        return !seeds.is_held_out(first, second);
      },
      scratch.path());
  std::unique_ptr<query::Session> unlinked;
  comm.agree([&] { unlinked = std::make_unique<query::Session>(scratch.path()); });
  matcher.look({unlinked.get(), true});
  run_rounds(matcher, first_rounds, true);
  end_fitting(matcher, seeds);
  matcher.look({&session, true});
  run_rounds(matcher, 1, false);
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
  const Side left(comm, session, sources[0]);
  const Side right(comm, session, sources[1]);
  Seeds seeds(comm, session, left, right);
  if (seeds.count == 0 && !job.spelling)
    fail(
        "nothing links {0} to {1}, so there is nothing to start from; give --spelling, or run "
        "`blendspace build` with --bridge {0}:{1}=LINKS",
        job.left, job.right);

  // Links that are equal labels would show that spelling is never wrong.
  const bool fits =
      seeds.count >= fewest_fitted_links && !(job.spelling && seeds.are_shared_labels);
  if (fits) {
    seeds.hold_out();
  } else {
    session.warnings.emplace_back(
        "there are too few links to calibrate on, or they are only equal labels, so the "
        "confidences are rough; check some matches, and build with those as a --bridge");
  }
  log::note(fmt::format("{} of {} {} links already, {}", with_commas(seeds.count),
                        counted(left.owners.total(), "concept"), seeds.count == 1 ? "has" : "have",
                        seeds.are_one_to_one ? "one to one" : "not one to one"));
  Matcher matcher(comm, left, right, seeds, job.spelling, top);
  matcher.look({&session, false});
  if (fits) {
    match_with_fitting(comm, session, matcher, seeds);
  } else {
    run_rounds(matcher, first_rounds + further_rounds, false);
  }
  if (top == 1) matcher.pair_off();

  // Where a word may have many translations, a low confidence does not mean that it has none.
  const double least =
      job.min_confidence.value_or(job.top || !seeds.are_one_to_one ? 0 : usual_least_confidence);
  std::vector<Listed> listed;
  Index matched = 0;
  for (Index place = left.owners.begin(); place < left.owners.end(); ++place) {
    const std::vector<Suitor>& own = matcher.suitors()[place - left.owners.begin()];
    for (Index s = 0; s < std::min(top, std::ssize(own)) && own[s].chance >= least; ++s) {
      listed.push_back({own[0].chance, own[s].chance, place, own[s].right});
      if (s == 0) ++matched;
    }
  }
  log::note(fmt::format("{} of the other {} have a match with a confidence of {} or more",
                        with_commas(comm.sum(matched)),
                        with_commas(left.owners.total() - seeds.count), least));
  std::sort(listed.begin(), listed.end());
  parallel::visit_in_order(comm, listed, std::numeric_limits<Index>::max(),
                           [&](const Listed& each) {
                             take({left.name(each.left), right.name(each.right), each.confidence});
                           });
}

}  // namespace blendspace::curation
