#include "curation/curation.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/random.hpp"
#include "core/sorted.hpp"
#include "core/strings.hpp"
#include "curation/resumable.hpp"
#include "graph/blocks.hpp"
#include "parallel/exchange.hpp"
#include "parallel/merge.hpp"
#include "parallel/share_out.hpp"
#include "parallel/structs.hpp"
#include "query/predict/predict.hpp"

namespace blendspace::curation {
namespace {

constexpr Index usual_top = 1000;
constexpr Index unlimited = std::numeric_limits<Index>::max();
/// The second round follows up this many times as many finds as are wanted, since a question whose
/// best glimpsed answer just misses may have a better one.
constexpr Index follow_up_margin = 4;

struct Find {
  /// Best first.
  bool operator<(const Find& other) const {
    return score != other.score ? score > other.score : triple < other.triple;
  }

  Triple triple;
  float score;
  float confidence;
};

struct OpenQuestion {
  auto operator<=>(const OpenQuestion&) const = default;  // NOLINT(modernize-use-nullptr)

  Concept named;
  Slot slot;
};

/// How hard a question is asked.
struct Effort {
  /// How many answers each kind of evidence puts forward.
  Index wanted = predict::usual_shortlist;
  std::optional<Index> most_work = {};
};

/// That of the first round. It falls as the base grows, since the best of more questions stand out
/// further from the rest.
Effort glance_at(const graph::Graph& graph) {
  constexpr double usual_edges = 1e6;
  constexpr double usual_answers = 8;
  constexpr double usual_work = 30'000;
  constexpr double least_share = 0.4;
  constexpr Index fewest_hurried_edges = 100'000;
  if (graph.edges() < fewest_hurried_edges) return {std::llround(usual_answers)};
  const double share =
      std::clamp(std::sqrt(usual_edges / static_cast<double>(graph.edges() + 1)), least_share, 1.0);
  return {std::llround(usual_answers * share), std::llround(usual_work * std::pow(share, 3))};
}

/// How far a job has come. A checkpoint holds it.
struct Stage {
  /// Of the second round. 0 during the first.
  Index follow_up_units = 0;
  Index done = 0;
};

constexpr const char* stage_path = "/stage";
constexpr const char* finds_path = "/finds";
constexpr const char* questions_path = "/questions";

class Completion {
 public:
  Completion(parallel::Comm comm, const query::Session& session, const CompleteJob& job)
      : comm_(comm),
        session_(session),
        job_(job),
        predictor_(session.predictor.learned()),
        known_(predictor_.known),
        is_wanted_(session.model.relations.size(), job.relations.empty()),
        top_(job.top.value_or(job.per_concept || job.min_confidence ? unlimited : usual_top)) {
    for (const std::string& name : job.relations)
      is_wanted_[session.lexicon.require_relation(name)] = true;
  }

  /// Collective. Sorted, and no triple on two ranks.
  std::vector<Find> run(Resumable& checkpoints) {
    kept_ = top_ > unlimited / follow_up_margin ? unlimited : top_ * follow_up_margin;
    if (const parallel::ArraySource* saved = checkpoints.saved()) resume(*saved);
    const auto pause = [&](Index done) {
      stage_.done = done;
      checkpoints.offer(done, [&](parallel::ArraySink& sink) { save(sink); });
    };
    if (stage_.follow_up_units == 0) {
      const graph::Blocks blocks(known_.graph);
      const auto look_over = [&](Index unit) {
        const graph::Blocks::Block block = blocks[unit];
        ask(likely_questions(block.first, block.end), glance_at(known_.graph));
      };
      parallel::share_out(comm_, "round 1 of 2, looking over the base", blocks.count(), look_over,
                          pause, stage_.done);
      settle();
      for (const auto& [triple, score, confidence] : finds_)
        promising_.insert(promising_.end(), {{triple.start, forwards(triple.relation)},
                                             {triple.end, backwards(triple.relation)}});
      // Their scores were rough.
      finds_.clear();
      floor_ = predict::denied_score;
      stage_ = {
          comm_.sum(std::ssize(promising_)) / static_cast<Index>(predict::questions_together) + 1,
          0};
    }
    const auto unit_of = [&](const OpenQuestion& question) {
      return static_cast<Index>(mix(question.named) % stage_.follow_up_units);
    };
    promising_ = sent_to(promising_, unit_of);
    std::ranges::sort(promising_, {},
                      [&](const OpenQuestion& each) { return std::pair(unit_of(each), each); });
    erase_repeats(promising_);
    parallel::share_out(
        comm_, "round 2 of 2, following up", stage_.follow_up_units,
        [&](Index unit) { ask(with_key(promising_, unit, unit_of), {}); }, pause, stage_.done);
    kept_ = top_;
    settle();
    comm_.agree([&] { score_outright(); });
    return std::move(finds_);
  }

 private:
  /// Collective.
  template <class T, class UnitOf>
  std::vector<T> sent_to(const std::vector<T>& items, UnitOf unit_of) const {
    const Buffer<T> arrived = parallel::send_to(
        comm_, items, [&](const T& item) { return parallel::rank_of_unit(comm_, unit_of(item)); });
    return {arrived.begin(), arrived.end()};
  }

  /// Collective. Units past `done` may be among the finds. Doing those again finds the same.
  void save(parallel::ArraySink& sink) {
    thin();
    parallel::write_structs<Index>(sink, stage_path, std::array{stage_}, true);
    parallel::write_structs<std::uint32_t>(sink, finds_path, finds_);
    parallel::write_structs<std::uint32_t>(sink, questions_path, promising_);
  }

  /// Collective.
  void resume(const parallel::ArraySource& saved) {
    comm_.agree(
        [&] { stage_ = parallel::read_structs<Index, Stage>(saved, stage_path, 0, 1).front(); });
    finds_ = parallel::read_share<std::uint32_t, Find>(comm_, saved, finds_path);
    promising_ = parallel::read_share<std::uint32_t, OpenQuestion>(comm_, saved, questions_path);
    thin();
  }

  std::vector<OpenQuestion> likely_questions(Index first, Index end) const {
    std::vector<OpenQuestion> questions;
    for (auto named = static_cast<Concept>(first); named < end; ++named) {
      for (const Slot slot : predict::likely_slots(known_, named)) {
        if (is_wanted_[relation_of(slot)]) questions.push_back({named, slot});
      }
    }
    return questions;
  }

  bool is_symmetric(Relation relation) const {
    return session_.model.recipe.is_symmetric(session_.model.relations[relation]);
  }

  /// By an assertion or a denial.
  bool are_linked(Concept one, Concept other) const {
    const graph::Graph& graph = known_.graph;
    if (graph.degree(one) > graph.degree(other)) std::swap(one, other);
    bool found = false;
    graph.for_each_run(one, [&](const graph::Run& run) {
      found = found || (!graph.codes.is_derived(relation_of(run.slot)) && run.has(other));
    });
    return found;
  }

  predict::Question posed(const OpenQuestion& open, Effort effort) const {
    predict::Question question = session_.question(
        open.named, open.slot, session_.model.own_source(open.named), effort.wanted);
    question.wanted = effort.wanted;
    question.most_work = effort.most_work;
    // A filter may allow a symmetric pair from one of its ends alone.
    const bool may_mirror = !is_symmetric(relation_of(open.slot)) || session_.among;
    question.allows = [this, in_source = question.allows, open, may_mirror,
                       asserted = known_.graph.run(open.named, open.slot)](Concept answer) {
      const Triple triple = triple_of(open.named, open.slot, answer);
      return (may_mirror || triple.start <= triple.end) && !asserted.has(answer) &&
             in_source(answer) && !(job_.unlinked && are_linked(open.named, answer));
    };

    return question;
  }

  void ask(std::span<const OpenQuestion> open, Effort effort) {
    constexpr std::size_t together = 4 * predict::questions_together;
    for (std::size_t first = 0; first < open.size(); first += together) {
      const auto part = open.subspan(first, std::min(together, open.size() - first));
      std::vector<predict::Question> questions;
      for (const OpenQuestion& each : part) questions.push_back(posed(each, effort));
      const auto lists = predictor_.answer(std::move(questions), predict::Basis::all);
      for (std::size_t q = 0; q < part.size(); ++q) note(part[q], lists[q]);
    }
    constexpr std::size_t fewest_thinned = 100'000;
    if (finds_.size() > std::max(fewest_thinned, 2 * after_thinning_)) thin();
  }

  Find find_of(Triple triple, float score) const {
    return {triple, score,
            static_cast<float>(predictor_.confidence(triple, score, predict::Basis::all))};
  }

  bool is_sure_enough(const Find& find) const {
    return find.confidence >= job_.min_confidence.value_or(0);
  }

  void note(const OpenQuestion& open, std::span<const Scored> answers) {
    for (const auto& [answer, score] : answers) {
      if (score < floor_) return;
      Triple triple = triple_of(open.named, open.slot, static_cast<Concept>(answer));
      // Of a fact and its mirror, the one whose start comes first is listed.
      if (triple.end < triple.start && is_symmetric(triple.relation))
        std::swap(triple.start, triple.end);
      const Find find = find_of(triple, static_cast<float>(score));
      if (is_sure_enough(find)) finds_.push_back(find);
    }
  }

  /// Local. A question that met a limit on its work may have missed some of a find's evidence.
  void score_outright() {
    Progress progress("scoring the list");
    for (std::size_t f = 0; f < finds_.size(); ++f) {
      const Triple triple = finds_[f].triple;
      finds_[f] = find_of(triple, predictor_.score(triple, predict::Basis::all));
      progress.update(static_cast<double>(f + 1), static_cast<double>(finds_.size()));
    }
    std::erase_if(finds_, [&](const Find& find) { return !is_sure_enough(find); });
    std::sort(finds_.begin(), finds_.end());
  }

  /// Local. Sorts the finds, and drops those that others here are enough to rule out.
  void thin() {
    std::ranges::sort(finds_, [](const Find& a, const Find& b) {
      return a.triple != b.triple ? a.triple < b.triple : a.score > b.score;
    });
    erase_repeats(finds_, &Find::triple);
    std::sort(finds_.begin(), finds_.end());
    if (job_.per_concept) {
      std::unordered_map<Concept, Index> counts;
      std::vector<Find> allowed;
      std::ranges::copy_if(finds_, std::back_inserter(allowed), [&](const Find& find) {
        return ++counts[find.triple.start] <= job_.per_concept;
      });
      finds_ = std::move(allowed);
    }
    if (std::ssize(finds_) >= kept_) {
      finds_.resize(kept_);
      floor_ = finds_.back().score;
    }
    after_thinning_ = finds_.size();
  }

  /// Collective. Keeps the best of all ranks, each where its start belongs.
  void settle() {
    thin();
    finds_ = sent_to(finds_, [](const Find& find) { return Index{find.triple.start}; });
    thin();
    parallel::keep_first(comm_, finds_, kept_);
  }

  parallel::Comm comm_;
  const query::Session& session_;
  const CompleteJob& job_;
  const predict::Predictor& predictor_;
  predict::Knowledge known_;
  std::vector<bool> is_wanted_;
  Index top_;
  /// How many finds are of use at this stage, and the score that a new one must reach to be among
  /// them.
  Index kept_ = 0;
  float floor_ = predict::denied_score;
  std::vector<Find> finds_;
  std::size_t after_thinning_ = 0;
  Stage stage_;
  /// The questions of the second round.
  std::vector<OpenQuestion> promising_;
};

}  // namespace

void complete(parallel::Comm comm, query::Session& session, const CompleteJob& job,
              const std::function<void(const MissingAssertion&)>& take) {
  if (job.top.value_or(1) < 1 || job.per_concept.value_or(1) < 1)
    fail<UsageError>("--top and --per-concept must be at least 1");
  std::unique_ptr<Completion> completion;
  comm.agree([&] {
    session.model.require_cells("`complete`");
    completion = std::make_unique<Completion>(comm, session, job);
  });
  const model::StoredModel& model = session.model;
  if (const auto doubt = query::doubt_about_confidence(model.description.figures))
    log::warn(*doubt);
  Resumable checkpoints(
      comm, session, job.checkpoint,
      fmt::format(
          "the command: complete\n--top: {}\n--relations: {}\n--per-concept: {}\n--unlinked: {}\n"
          "--min-confidence: {}\n",
          job.top.value_or(0), join(job.relations, ","), job.per_concept.value_or(0), job.unlinked,
          job.min_confidence.value_or(-1)) +
          filter_identity(session));
  parallel::visit_in_order(comm, completion->run(checkpoints), unlimited, [&](const Find& find) {
    take({model.label(find.triple.start), model.relations[find.triple.relation],
          model.label(find.triple.end), find.score, find.confidence,
          job.explain ? reasons_for(session, find.triple, find.score, predict::Basis::all)
                      : std::vector<Reason>()});
  });
  checkpoints.clear();
}

}  // namespace blendspace::curation
