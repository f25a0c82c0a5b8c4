#include "curation/curation.hpp"

#include <algorithm>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "core/error.hpp"
#include "core/sorted.hpp"
#include "curation/blocks.hpp"
#include "parallel/exchange.hpp"
#include "parallel/merge.hpp"

namespace blendspace::curation {
namespace {

constexpr Index usual_top = 1000;
constexpr Index unlimited = std::numeric_limits<Index>::max();
/// How many answers each kind of evidence puts forward in the first round.
constexpr Index glance = 8;
/// Among more concepts, a pass over the factors for every question would take longer than all the
/// rest.
constexpr Concept most_concepts_scanned = 100'000;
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

template <class T, class Concern>
std::vector<T> sent_to_owners(parallel::Comm comm, const std::vector<T>& items,
                              Concern concept_of) {
  std::vector<int> owners;
  owners.reserve(items.size());
  for (const T& item : items) owners.push_back(owner_of(comm, concept_of(item)));
  const Buffer<T> arrived = parallel::Route(comm, owners).send(items);
  return {arrived.begin(), arrived.end()};
}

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
  std::vector<Find> run() {
    kept_ = top_ > unlimited / follow_up_margin ? unlimited : top_ * follow_up_margin;
    const Index concepts = known_.graph.concepts();
    for_each_block(comm_, "looking over the base", concepts,
                   [&](Index first, Index end) { ask(likely_questions(first, end), glance); });
    settle();

    const std::vector<OpenQuestion> promising = questions_behind_finds();
    for_each_block(comm_, "following up", concepts, [&](Index first, Index end) {
      const auto from = [&](Index named) {
        return std::ranges::lower_bound(promising, named, {}, &OpenQuestion::named);
      };
      ask({from(first), from(end)}, predict::usual_shortlist);
    });
    kept_ = top_;
    settle();
    return std::move(finds_);
  }

 private:
  std::vector<OpenQuestion> likely_questions(Index first, Index end) const {
    std::vector<OpenQuestion> questions;
    for (auto named = static_cast<Concept>(first); named < end; ++named) {
      for (const Slot slot : predict::likely_slots(known_, named)) {
        if (is_wanted_[relation_of(slot)]) questions.push_back({named, slot});
      }
    }
    return questions;
  }

  predict::Question posed(const OpenQuestion& open, Index wanted) const {
    predict::Question question = session_.predictor.question(
        open.named, open.slot, session_.model.own_source(open.named), wanted);
    question.wanted = wanted;
    question.scans_factors = wanted > glance || known_.graph.concepts() <= most_concepts_scanned;
    std::vector<Concept> taken;
    known_.graph.for_each_run(open.named, [&](const graph::Run& run) {
      if (job_.unlinked ? !known_.graph.codes.is_derived(relation_of(run.slot))
                        : run.slot == open.slot)
        taken.insert(taken.end(), run.ends.begin(), run.ends.end());
    });
    std::ranges::sort(taken);
    // Of a fact and its mirror, the one whose start comes first is listed.
    const bool is_symmetric =
        session_.model.recipe.is_symmetric(session_.model.relations[relation_of(open.slot)]);
    question.allows = [in_source = question.allows, taken = std::move(taken), open,
                       is_symmetric](Concept answer) {
      const Triple triple = triple_of(open.named, open.slot, answer);
      return (!is_symmetric || triple.start <= triple.end) && in_source(answer) &&
             !std::ranges::binary_search(taken, answer);
    };
    return question;
  }

  void ask(std::vector<OpenQuestion> open, Index wanted) {
    // Turning to another slot means taking up its rules.
    std::ranges::stable_sort(open, {}, &OpenQuestion::slot);
    constexpr std::size_t together = 4 * predict::questions_together;
    for (std::size_t first = 0; first < open.size(); first += together) {
      const auto part = std::span(open).subspan(first, std::min(together, open.size() - first));
      std::vector<predict::Question> questions;
      for (const OpenQuestion& each : part) questions.push_back(posed(each, wanted));
      const auto lists = predictor_.answer(std::move(questions), predict::Basis::all);
      for (std::size_t q = 0; q < part.size(); ++q) note(part[q], lists[q]);
    }
    constexpr std::size_t fewest_thinned = 100'000;
    if (finds_.size() > std::max(fewest_thinned, 2 * after_thinning_)) thin();
  }

  void note(const OpenQuestion& open, std::span<const Scored> answers) {
    for (const auto& [answer, score] : answers) {
      if (score < floor_) return;
      Find find{triple_of(open.named, open.slot, static_cast<Concept>(answer)),
                static_cast<float>(score), 0};
      find.confidence =
          static_cast<float>(predictor_.confidence(find.triple, find.score, predict::Basis::all));
      if (find.confidence >= job_.min_confidence.value_or(0)) finds_.push_back(find);
    }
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
    finds_ = sent_to_owners(comm_, finds_, [](const Find& find) { return find.triple.start; });
    thin();
    parallel::keep_first(comm_, finds_, kept_);
  }

  /// Collective. This rank's, ascending.
  std::vector<OpenQuestion> questions_behind_finds() const {
    std::vector<OpenQuestion> questions;
    for (const Find& find : finds_) {
      const auto [start, relation, end] = find.triple;
      questions.insert(questions.end(), {{start, forwards(relation)}, {end, backwards(relation)}});
    }
    questions = sent_to_owners(comm_, questions,
                               [](const OpenQuestion& question) { return question.named; });
    std::ranges::sort(questions);
    erase_repeats(questions);
    return questions;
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
  parallel::visit_in_order(comm, completion->run(), unlimited, [&](const Find& find) {
    take({model.label(find.triple.start), model.relations[find.triple.relation],
          model.label(find.triple.end), find.score, find.confidence});
  });
}

}  // namespace blendspace::curation
