#include "learning/ranking/examples.hpp"

#include <algorithm>
#include <map>

#include "core/sorted.hpp"
#include "learning/ranking/questions.hpp"
#include "predict/alternatives.hpp"

namespace blendspace::learning {

namespace {

using predict::Question;
using Role = Case::Role;

/// The first of a list are all kept, and later ones with a chance of this over their position.
constexpr double candidates_kept = 6;
/// These stand for all concepts that no list has.
constexpr int random_negatives = 10;
constexpr std::size_t most_hard_negatives_of_a_kind = 4;
/// A sampled negative is only missing from the sources, while a hard one is false. So it counts as
/// this many.
constexpr float hard_negative_count = 15;
/// Two concepts are siblings if they share this many times more parents than there are concepts
/// between them, through which one might still be the other's class.
constexpr Index parents_per_link = 2;

/// Whether the relation builds a hierarchy: it passes on along chains, and seldom holds both ways.
bool is_hierarchy(const predict::Rules& rules, Relation relation) {
  // In noisy data even IsA is mutual in one case of seven.
  constexpr float most_mutual = 1.0F / 3;
  const auto confidence_of = [&](std::initializer_list<Slot> slots) {
    const predict::PathRecord* record =
        rules.paths(forwards(relation)).find(predict::body_of(slots));
    return record != nullptr ? record->best_confidence() : 0;
  };
  return confidence_of({forwards(relation), forwards(relation)}) > 0 &&
         confidence_of({backwards(relation)}) < most_mutual;
}

class ExampleMaker {
 public:
  ExampleMaker(const Base& base, const predict::Knowledge& known, const HeldOut& held_out)
      : seed_(base.seed()),
        known_(known),
        held_out_(held_out),
        questions_(base, known, held_out),
        examiner_(known, predict::Basis::all) {}

  void add(std::span<const Task> tasks, std::vector<Example>& examples) {
    const std::vector<Question> questions = questions_.posed(tasks);
    const auto by_factors = known_.factors.best(questions);
    const std::size_t first = examples.size();
    for (std::size_t t = 0; t < tasks.size(); ++t)
      examples.push_back(example_of(tasks[t], questions[t], by_factors[t]));
    for (std::size_t t = 0; t < tasks.size(); ++t)
      add_wrong_relation(tasks[t], examples[first + t]);
  }

  Example of_denial(Triple triple, std::uint64_t id) {
    return {id, {}, 1, {Case(Role::false_triple, triple.relation, 1, examiner_.examine(triple))}};
  }

 private:
  Example example_of(const Task& task, const Question& question,
                     std::span<const Scored> by_factors) {
    const Triple triple = task.triple();
    Random random(mix(seed_, task.id));
    examiner_.ask(task.named, task.slot);
    const std::vector<predict::Candidate> candidates = examiner_.shortlist(question, by_factors);
    std::map<Concept, float> negatives;
    float answer_count = std::max(1.0F, count_if_drawn(task.answer));
    for (const auto& [answer, position] : candidates) {
      const auto count =
          static_cast<float>(std::max(1.0, static_cast<double>(position + 1) / candidates_kept));
      if (answer == task.answer) answer_count = count;
      if (random.uniform() * count < 1) negatives[answer] = count;
    }
    for (int draw = 0; draw < random_negatives; ++draw) {
      const Concept answer = draw_concept(random);
      if (question.allows(answer) &&
          !std::ranges::binary_search(candidates, answer, {}, &predict::Candidate::answer))
        negatives[answer] += count_if_drawn(answer);
    }
    negatives.erase(task.answer);
    std::vector<Concept> hard_negatives = false_answers(question);
    std::erase(hard_negatives, task.answer);

    std::vector<Concept> answers{task.answer};
    for (const auto& negative : negatives) answers.push_back(negative.first);
    std::ranges::copy_if(hard_negatives, std::back_inserter(answers),
                         [&](Concept hard) { return !negatives.contains(hard); });
    const std::vector<predict::Evidence> evidence = examiner_.examine(answers);

    const std::size_t right = known_.graph.run(task.named, task.slot).ends.size() +
                              held_out_.answers(task.named, task.slot).size();
    Example example{task.id, held_out_.fold_of(triple), static_cast<float>(right), {}};
    example.cases.reserve(1 + negatives.size() + hard_negatives.size() + 1);
    example.cases.emplace_back(Role::answer, triple.relation, answer_count, evidence[0]);
    for (std::size_t a = 1; a < answers.size(); ++a) {
      if (negatives.contains(answers[a]))
        example.cases.emplace_back(Role::negative, triple.relation, negatives[answers[a]],
                                   evidence[a]);
      if (std::ranges::count(hard_negatives, answers[a]) > 0)
        example.cases.emplace_back(Role::hard_negative, triple.relation, hard_negative_count,
                                   evidence[a]);
    }
    return example;
  }

  /// Evenly half of the time, and otherwise by degree.
  Concept draw_concept(Random& random) const {
    const graph::Graph& graph = known_.graph;
    if (random.below(2) == 0) return static_cast<Concept>(random.below(graph.concepts()));
    return graph.end_of(static_cast<Index>(random.below(graph.edges())));
  }

  float count_if_drawn(Concept drawn) const {
    const graph::Graph& graph = known_.graph;
    const double chance =
        (1.0 / graph.concepts() + graph.degree(drawn) / static_cast<double>(graph.edges())) / 2;
    return static_cast<float>(1 / (chance * random_negatives));
  }

  /// What looks right and is not: the named concept's closest siblings in a hierarchy, the
  /// opposites of its known answers, and the phrases that those exclude.
  std::vector<Concept> false_answers(const Question& question) const {
    const graph::Graph& graph = known_.graph;
    const Relation relation = relation_of(question.slot);
    std::vector<Concept> found;
    const auto offer = [&](Concept answer, std::size_t limit) {
      if (found.size() < limit && question.allows(answer) && std::ranges::count(found, answer) == 0)
        found.push_back(answer);
    };
    const auto meet = [&](Concept a, Slot from_a, Concept b, Slot from_b) {
      graph::Run narrow = graph.run(a, from_a);
      graph::Run wide = graph.run(b, from_b);
      if (narrow.ends.size() > wide.ends.size()) std::swap(narrow, wide);
      Index met = 0;
      for_each_spaced(narrow.ends, predict::widest_nominating_run,
                      [&](Concept third) { met += wide.has(third) ? 1 : 0; });
      return met;
    };
    if (is_hierarchy(known_.rules, relation)) {
      for (const Concept analogue : known_.rules.analogues(question.named).concepts) {
        if (meet(question.named, forwards(relation), analogue, forwards(relation)) >
            parents_per_link * meet(question.named, question.slot, analogue, mirror(question.slot)))
          offer(analogue, most_hard_negatives_of_a_kind);
      }
    }
    const std::size_t limit = found.size() + most_hard_negatives_of_a_kind;
    for (const Slot opposition : known_.rules.oppositions()) {
      if (relation_of(opposition) == relation) continue;
      for_each_spaced(graph.run(question.named, question.slot).ends, predict::widest_nominating_run,
                      [&](Concept answer) {
                        for_each_spaced(graph.run(answer, opposition).ends,
                                        predict::widest_nominating_run,
                                        [&](Concept opposite) { offer(opposite, limit); });
                      });
    }
    const std::size_t last_limit = found.size() + most_hard_negatives_of_a_kind;
    for_each_excluded(question, [&](Concept excluded) { offer(excluded, last_limit); });
    return found;
  }

  /// Calls `visit` with the answers of the named concept's analogues that end in the same word as
  /// one of its own, and that hardly any concept has together with that one.
  template <class Visit>
  void for_each_excluded(const Question& question, Visit visit) const {
    constexpr std::size_t most_answers_read = 40;
    constexpr float fewest_tried = 2;
    const graph::Graph& graph = known_.graph;
    std::multimap<Concept, Concept> by_last_word;
    for_each_spaced(
        graph.run(question.named, question.slot).ends, most_answers_read,
        [&](Concept own) { by_last_word.emplace(predict::last_word_of(graph, own), own); });
    by_last_word.erase(no_concept);
    if (by_last_word.empty()) return;
    for (const Concept analogue : known_.rules.analogues(question.named).concepts) {
      for_each_spaced(
          graph.run(analogue, question.slot).ends, most_answers_read, [&](Concept theirs) {
            const auto [first, end] =
                by_last_word.equal_range(predict::last_word_of(graph, theirs));
            if (std::any_of(first, end, [&](const auto& own) {
                  const predict::Overlap overlap =
                      predict::overlap_of(graph, theirs, own.second, question.slot, question.named);
                  return overlap.excludes() && overlap.tried >= fewest_tried &&
                         !predict::are_forms(graph, theirs, own.second);
                }))
              visit(theirs);
          });
    }
  }

  /// The same pair under the relation of another held-out assertion, once for each pair.
  void add_wrong_relation(const Task& task, Example& example) {
    if (!is_forwards(task.slot)) return;
    const std::vector<Triple>& all = held_out_.asserted();
    const Triple wrong{task.named, all[Random(mix(~seed_, task.id)).below(all.size())].relation,
                       task.answer};
    if (!known_.graph.has(wrong) && !std::ranges::binary_search(all, wrong))
      example.cases.emplace_back(Role::false_triple, wrong.relation, 1, examiner_.examine(wrong));
  }

  std::uint64_t seed_;
  predict::Knowledge known_;
  const HeldOut& held_out_;
  HeldOutQuestions questions_;
  predict::Examiner examiner_;
};

}  // namespace

Case::Case(Role its_role, Relation its_relation, float its_count, const predict::Evidence& evidence)
    : role(its_role), relation(its_relation), count(its_count) {
  constexpr std::uint32_t half_of_the_last_kept_bit = 1U << 15;
  std::ranges::transform(evidence, numbers.begin(), [](float value) {
    return static_cast<std::uint16_t>(
        (std::bit_cast<std::uint32_t>(value) + half_of_the_last_kept_bit) >> 16);
  });
}

std::vector<Example> make_examples(const Base& base, const predict::Knowledge& known,
                                   const HeldOut& held_out, const Pause& pause) {
  std::vector<Task> tasks;
  for (const auto& [start, relation, end] : held_out.asserted()) {
    tasks.push_back({start, forwards(relation), end, tasks.size()});
    tasks.push_back({end, backwards(relation), start, tasks.size()});
  }
  ExampleMaker maker(base, known, held_out);
  std::vector<Example> examples;
  share_out(base, "gathering evidence", tasks, pause,
            [&](std::span<const Task> batch) { maker.add(batch, examples); });
  for (std::size_t d = base.comm.rank(); d < held_out.denied().size(); d += base.comm.size())
    examples.push_back(maker.of_denial(held_out.denied()[d], tasks.size() + d));
  return examples;
}

}  // namespace blendspace::learning
