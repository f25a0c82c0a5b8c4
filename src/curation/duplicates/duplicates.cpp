#include "curation/duplicates/duplicates.hpp"

#include <boost/pending/disjoint_sets.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <tuple>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/sorted.hpp"
#include "curation/duplicates/pair_reasons.hpp"
#include "curation/resumable.hpp"
#include "parallel/exchange.hpp"
#include "parallel/merge.hpp"
#include "parallel/share_out.hpp"
#include "parallel/structs.hpp"

namespace blendspace::curation {
namespace {

constexpr Index usual_pairs = 1000;
constexpr Index all_pairs = std::numeric_limits<Index>::max();
/// Pairs are found from one side, and this many times as many as are wanted are judged from both.
constexpr Index second_look_margin = 3;
constexpr Index fewest_looked_at_again = 1000;
/// Pairs with a confidence above one half make a cluster.
constexpr float least_joining_log_odds = 0;
/// So that no confidence is printed as 0 or 1, which --same would take for a mark.
constexpr double confidence_margin = 1e-5;

constexpr const char* compared_path = "/compared";
constexpr const char* pairs_path = "/pairs";

struct FoundPair {
  /// Best first.
  bool operator<(const FoundPair& other) const {
    return std::tie(other.log_odds, lesser, greater) <
           std::tie(log_odds, other.lesser, other.greater);
  }
  double confidence() const {
    return std::clamp(1 / (1 + std::exp(-double{log_odds})), confidence_margin,
                      1 - confidence_margin);
  }

  EntryId lesser;
  EntryId greater;
  float log_odds;
};

class DuplicateSearch {
 public:
  /// Collective.
  DuplicateSearch(parallel::Comm comm, const Entries& entries, const DuplicatesJob& job)
      : comm_(comm),
        entries_(entries),
        names_(comm, entries),
        top_(job.top.value_or(job.min_confidence ? all_pairs : usual_pairs)),
        kept_(top_ > all_pairs / second_look_margin
                  ? all_pairs
                  : std::max(fewest_looked_at_again, top_ * second_look_margin)),
        least_confidence_(job.min_confidence.value_or(0)) {}

  /// Collective. The first rank gets them, in order.
  std::vector<FoundPair> run(Resumable& checkpoints, std::uint64_t seed) {
    const auto pause = [&](Index done) {
      done_ = done;
      checkpoints.offer(done, [&](parallel::ArraySink& sink) { save(sink); });
    };
    if (const parallel::ArraySource* saved = checkpoints.saved()) resume(*saved);
    if (!judge_)
      judge_.emplace(pair_examples(comm_, entries_, comparer_, seed, [&] { pause(0); }), seed);
    parallel::share_out(
        comm_, "comparing", (entries_.count() + entries_together - 1) / entries_together,
        [&](Index unit) { look_at(unit); }, pause, done_);
    thin();
    const Buffer<FoundPair> arrived = parallel::send_to(comm_, pairs_, [&](const FoundPair& pair) {
      return parallel::rank_of_unit(comm_, Index{pair.lesser} + pair.greater);
    });
    pairs_.assign(arrived.begin(), arrived.end());
    thin();
    parallel::keep_first(comm_, pairs_, kept_);
    comm_.agree([&] { judge_both_ways(); });
    std::vector<FoundPair> listed;
    parallel::visit_in_order(comm_, pairs_, top_,
                             [&](const FoundPair& pair) { listed.push_back(pair); });
    return listed;
  }

  std::array<PairComparison, 2> both_ways(EntryId one, EntryId other) {
    const std::array sides{comparer_.whole(one), comparer_.whole(other)};
    return {comparer_.compare(sides[0], sides[1]), comparer_.compare(sides[1], sides[0])};
  }
  const PairJudge& judge() const { return judge_.value(); }

 private:
  void look_at(Index unit) {
    const Index end = std::min<Index>(entries_.count(), (unit + 1) * entries_together);
    for (auto entry = static_cast<EntryId>(unit * entries_together); entry < end; ++entry) {
      if (!entries_.is_compared(entry)) continue;
      for (const PairComparison& each : comparer_.candidates(comparer_.whole(entry))) {
        const FoundPair pair{std::min(entry, each.other), std::max(entry, each.other),
                             judge().log_odds(each)};
        if (pair.confidence() >= least_confidence_) pairs_.push_back(pair);
      }
    }
    constexpr Index fewest_thinned = 100'000;
    if (std::ssize(pairs_) / 2 > std::max(fewest_thinned, kept_)) thin();
  }

  /// Sorts them, and leaves the best, each once.
  void thin() {
    std::ranges::sort(pairs_, {}, [](const FoundPair& each) {
      return std::tuple(each.lesser, each.greater, -each.log_odds);
    });
    erase_repeats(pairs_,
                  [](const FoundPair& each) { return std::pair(each.lesser, each.greater); });
    std::sort(pairs_.begin(), pairs_.end());
    pairs_.resize(std::min(std::ssize(pairs_), kept_));
  }

  void judge_both_ways() {
    Progress progress("judging the list");
    for (std::size_t p = 0; p < pairs_.size(); ++p) {
      const auto [forth, back] = both_ways(pairs_[p].lesser, pairs_[p].greater);
      pairs_[p].log_odds = (judge().log_odds(forth) + judge().log_odds(back)) / 2;
      progress.update(static_cast<double>(p + 1), static_cast<double>(pairs_.size()));
    }
    std::erase_if(pairs_,
                  [&](const FoundPair& pair) { return pair.confidence() < least_confidence_; });
    std::sort(pairs_.begin(), pairs_.end());
  }

  void save(parallel::ArraySink& sink) {
    if (!judge_) return;
    thin();
    judge_->save(sink);
    sink.write_once(compared_path, std::array{done_});
    parallel::write_structs<std::uint32_t>(sink, pairs_path, pairs_);
  }

  void resume(const parallel::ArraySource& saved) {
    if (!comm_.any(PairJudge::is_in(saved))) return;
    comm_.agree([&] {
      judge_.emplace(saved);
      done_ = saved.read<Index>(compared_path).at(0);
    });
    pairs_ = parallel::read_share<std::uint32_t, FoundPair>(comm_, saved, pairs_path);
  }

  parallel::Comm comm_;
  const Entries& entries_;
  NameIndex names_;
  EntryComparer comparer_{entries_, names_};
  Index top_;
  Index kept_;
  double least_confidence_;
  std::optional<PairJudge> judge_;
  Index done_ = 0;
  std::vector<FoundPair> pairs_;
};

/// A doubtful pair is a cluster of its own, unless sure ones join its two entries. Otherwise
/// doubtful pairs would chain much of the list together.
std::vector<Index> clusters_of(std::span<const FoundPair> listed) {
  std::map<EntryId, std::size_t> places;
  for (const FoundPair& pair : listed) {
    for (const EntryId entry : {pair.lesser, pair.greater})
      places.try_emplace(entry, places.size());
  }
  boost::disjoint_sets_with_storage<> sets(places.size());
  for (const FoundPair& pair : listed) {
    if (pair.log_odds > least_joining_log_odds)
      sets.union_set(places[pair.lesser], places[pair.greater]);
  }
  std::map<std::pair<std::size_t, std::size_t>, Index> numbers;
  std::vector<Index> clusters;
  for (const FoundPair& pair : listed) {
    const std::size_t one = sets.find_set(places[pair.lesser]);
    const std::size_t other = sets.find_set(places[pair.greater]);
    clusters.push_back(
        numbers.try_emplace(std::minmax(one, other), std::ssize(numbers) + 1).first->second);
  }
  return clusters;
}

std::unique_ptr<Entries> entries_for(const query::Session& session, const DuplicatesJob& job) {
  const model::StoredModel& model = session.model;
  model.require_cells("`duplicates`");
  if (model.relations.empty())
    fail("{} has no assertions, which `duplicates` needs; build it from triples, or ask `similar`",
         model.file.path());
  if (model.is_transposed())
    fail<UsageError>("`duplicates` needs concepts as rows; build with --bridge-layout normal");
  if (job.of == "concepts") return Entries::concepts_of(session);
  if (job.of != "relations") fail<UsageError>("--of takes concepts or relations, not '{}'", job.of);
  if (session.among)
    fail<UsageError>(
        "--among, --type and --prefix choose among concepts; leave them out for relations");
  return Entries::relations_of(session);
}

}  // namespace

void duplicates(parallel::Comm comm, query::Session& session, const DuplicatesJob& job,
                const std::function<void(const DuplicatePair&)>& take) {
  if (job.top.value_or(1) < 1) fail<UsageError>("--top must be at least 1");
  std::unique_ptr<Entries> entries;
  comm.agree([&] { entries = entries_for(session, job); });
  Resumable checkpoints(
      comm, session, job.checkpoint,
      fmt::format("the command: duplicates\n--of: {}\n--top: {}\n--min-confidence: {}\n{}", job.of,
                  job.top.value_or(0), job.min_confidence.value_or(-1), filter_identity(session)));
  DuplicateSearch search(comm, *entries, job);
  const std::vector<FoundPair> listed = search.run(checkpoints, session.model.recipe.seed);
  comm.agree([&] {
    const std::vector<Index> clusters = clusters_of(listed);
    for (std::size_t p = 0; p < listed.size(); ++p) {
      auto [left, right] = std::pair(listed[p].lesser, listed[p].greater);
      if (entries->degree(left) < entries->degree(right)) std::swap(left, right);
      DuplicatePair pair{entries->label(left), entries->label(right), listed[p].confidence(),
                         clusters[p]};
      if (job.explain)
        pair.evidence =
            reasons_for_pair(session, *entries, search.judge(), search.both_ways(left, right));
      take(pair);
    }
  });
  checkpoints.clear();
}

}  // namespace blendspace::curation
