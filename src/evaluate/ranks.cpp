#include <algorithm>
#include <atomic>
#include <cmath>
#include <future>
#include <limits>
#include <map>

#include "core/log.hpp"
#include "core/memory.hpp"
#include "core/sorted.hpp"
#include "core/threads.hpp"
#include "evaluate/knowledge.hpp"

namespace blendspace::evaluate {

namespace {

constexpr double missed = std::numeric_limits<double>::infinity();

/// One question, which several triples may share.
struct Asked {
  struct Target {
    query::Item answer;
    double* rank;
  };
  model::Slot slot;
  query::Item named;
  std::vector<Target> targets;
  /// The answers in the test and in the known triples.
  std::vector<query::Item> right;
};

/// By slot, and without those that have no target.
std::vector<Asked> questions_of(std::span<const FoundTriple> test,
                                std::span<const FoundTriple> known,
                                std::vector<TripleRanks>& ranks) {
  std::map<std::pair<model::Slot, query::Item>, Asked> by_key;
  const auto add = [&](const FoundTriple& triple, TripleRanks* its_ranks) {
    if (triple.value <= 0 || !triple.is_whole()) return;
    for (const model::Side open : {model::Side::start, model::Side::end}) {
      const auto [named, answer] = open == model::Side::end ? std::pair(triple.start, triple.end)
                                                            : std::pair(triple.end, triple.start);
      const model::Slot slot = model::feature_slot(triple.relation, open);
      Asked& asked = by_key.try_emplace({slot, named}, Asked{slot, named}).first->second;
      asked.right.push_back(answer);
      if (its_ranks != nullptr)
        asked.targets.push_back({answer, &(*its_ranks)[static_cast<std::size_t>(open)]});
    }
  };
  for (std::size_t i = 0; i < test.size(); ++i) add(test[i], &ranks[i]);
  for (const FoundTriple& triple : known) add(triple, nullptr);
  std::vector<Asked> questions;
  for (auto& entry : by_key) {
    std::ranges::sort(entry.second.right);
    erase_repeats(entry.second.right);
    if (!entry.second.targets.empty()) questions.push_back(std::move(entry.second));
  }
  return questions;
}

void rank_on_list(const Asked& asked, const std::vector<Scored>& list,
                  const predict::Predictor& predictor, Index candidates, query::Basis basis) {
  query::Vector others;
  for (const auto& [item, score] : list) {
    if (!std::ranges::binary_search(asked.right, item)) others.push_back(static_cast<float>(score));
  }
  const predict::Knowledge& known = predictor.known;
  for (const auto& [answer, rank] : asked.targets) {
    if (!known.knows(answer, basis)) continue;
    if (const auto listed = std::ranges::find(list, answer, &Scored::item); listed != list.end()) {
      *rank = tie_aware_rank(others, static_cast<float>(listed->score));
    } else if (!known.is_classic() ||
               !std::isnan(predictor.score(triple_of(asked.named, asked.slot, answer),
                                           query::Basis::factors))) {
      *rank = static_cast<double>(std::ssize(others) + 1 + candidates) / 2;
    }
  }
}

/// Calls `work` with each number below `count`, on several threads.
void in_threads(std::size_t count, const std::function<void(std::size_t)>& work) {
  // More would be impolite on a cluster's login node.
  constexpr int most_threads = 8;
  const int threads = usable_threads(std::min(most_threads, available_cores()));
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> helpers;
  for (int t = 1; t < threads; ++t) {
    helpers.push_back(std::async(std::launch::async, [&] {
      for (std::size_t i = next++; i < count; i = next++) work(i);
    }));
  }
  Progress progress("ranking");
  for (std::size_t i = next++; i < count; i = next++) {
    work(i);
    progress.update(static_cast<double>(i), static_cast<double>(count));
  }
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace

Ranked rank_triples(const query::Session& session, std::span<const FoundTriple> test,
                    std::span<const FoundTriple> known, query::Basis basis) {
  session.model.require_cells("a filtered rank, which must know the assertions,");
  Ranked ranked{std::vector(test.size(), TripleRanks{missed, missed})};
  std::vector<Asked> questions = questions_of(test, known, ranked.ranks);
  for (const FoundTriple& triple : test) {
    std::array<bool, 2>& sides = ranked.are_asked.emplace_back();
    sides[static_cast<std::size_t>(model::Side::start)] = session.may_answer(triple.start);
    sides[static_cast<std::size_t>(model::Side::end)] = session.may_answer(triple.end);
  }
  basis = session.predictor.usable(basis);
  // The factors alone are quick, so their list is long enough to settle any figure.
  constexpr Index listed_by_factors = 1000;
  const predict::Predictor& predictor = *session.predictor;
  const graph::Graph& graph = predictor.known.graph;
  for (Asked& asked : questions)
    std::erase_if(asked.targets,
                  [&](const Asked::Target& each) { return !session.may_answer(each.answer); });
  std::erase_if(questions, [&](const Asked& asked) {
    return asked.targets.empty() || !predictor.known.knows(asked.named, basis);
  });
  std::vector<predict::Question> posed;
  std::vector<Index> candidates;
  for (const Asked& asked : questions) {
    const int source = session.source_of(asked.named);
    predict::Question question = session.question(asked.named, asked.slot, source, 0);
    question.wanted = (basis == query::Basis::factors ? listed_by_factors : question.wanted) +
                      std::ssize(asked.right);
    question.allows = [&asked, in_source = question.allows,
                       asserted = graph.run(question.named, question.slot)](Concept answer) {
      return in_source(answer) &&
             (!asserted.has(answer) || std::ranges::binary_search(asked.right, answer));
    };
    posed.push_back(question);
    const bool is_apart = session.is_new(asked.named) && session.given->stands_apart(asked.slot);
    const Index stored =
        is_apart ? 0 : std::ssize(session.space.table(model::Kind::concept_label, source).items());
    candidates.push_back(session.among ? std::ssize(session.among->members())
                                       : graph.concepts() - graph.stored_concepts() + stored);
  }
  constexpr std::size_t together = predict::questions_together;
  in_threads((posed.size() + together - 1) / together, [&](std::size_t batch) {
    const auto part = std::span(posed).subspan(batch * together,
                                               std::min(together, posed.size() - batch * together));
    const auto lists = predictor.answer({part.begin(), part.end()}, basis);
    for (std::size_t i = 0; i < lists.size(); ++i)
      rank_on_list(questions[batch * together + i], lists[i], predictor,
                   candidates[batch * together + i], basis);
  });
  ranked.candidates = candidates.empty() ? 0 : std::ranges::max(candidates);
  return ranked;
}

}  // namespace blendspace::evaluate
