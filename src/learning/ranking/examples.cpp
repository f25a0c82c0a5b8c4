#include "learning/ranking/examples.hpp"

#include <algorithm>
#include <map>

#include "learning/ranking/questions.hpp"

namespace blendspace::learning {

namespace {

using learned::Question;
using Role = Case::Role;

/// The first of a list are all kept, and later ones with a chance of this over their position.
constexpr double nominees_kept = 6;
/// These stand for all concepts that no list has.
constexpr int random_rivals = 10;
constexpr std::size_t most_decoys_of_a_kind = 4;
/// A rival is only missing from the sources, while a decoy is false. So it counts as this many.
constexpr float decoy_count = 15;
/// Two concepts are siblings if they share this many times more parents than there are concepts
/// between them, through which one might still be the other's class.
constexpr Index parents_per_link = 2;

/// Whether the relation builds a hierarchy: it passes on along chains, and seldom holds both ways.
bool is_hierarchy(const learned::Rules& rules, Relation relation) {
  // In noisy data even IsA is mutual in one case of seven.
  constexpr float most_mutual = 1.0F / 3;
  const auto confidence_of = [&](std::initializer_list<Step> steps) {
    learned::Body body;
    body.fill(learned::no_step);
    std::ranges::copy(steps, body.begin());
    const std::span<const learned::Body> bodies = rules.bodies(relation);
    const auto found = std::ranges::lower_bound(bodies, body);
    return found != bodies.end() && *found == body
               ? rules.records(relation)[found - bodies.begin()].best_confidence()
               : 0;
  };
  return confidence_of({learned::forwards(relation), learned::forwards(relation)}) > 0 &&
         confidence_of({learned::backwards(relation)}) < most_mutual;
}

class ExampleMaker {
 public:
  ExampleMaker(const Base& base, learned::Knowledge known, const HeldOut& held_out)
      : seed_(base.seed()),
        known_(known),
        held_out_(held_out),
        questions_(base, known, held_out),
        examiner_(known),
        shortlister_(known) {}

  void add(std::span<const Task> tasks, std::vector<Example>& examples) {
    const std::vector<Question> questions = questions_.posed(tasks);
    const auto by_factors = best_by_factors(known_.factors, questions);
    const std::size_t first = examples.size();
    for (std::size_t t = 0; t < tasks.size(); ++t)
      examples.push_back(example_of(tasks[t], questions[t], by_factors[t]));
    for (std::size_t t = 0; t < tasks.size(); ++t)
      add_wrong_relation(tasks[t], examples[first + t]);
  }

  Example of_denial(Triple triple, std::uint64_t id) {
    return {id, {}, 1, {Case(Role::lesson, triple.relation, 1, examiner_.examine(triple, true))}};
  }

 private:
  Example example_of(const Task& task, const Question& question,
                     std::span<const Scored> by_factors) {
    const Triple triple = task.triple();
    Random random(mix(seed_, task.id));
    examiner_.ask(task.named, task.step);
    const std::vector<learned::Nominee> nominees =
        shortlister_.nominate(question, examiner_.arrivals(), by_factors);
    std::map<Concept, float> rivals;
    float answer_count = std::max(1.0F, count_if_drawn(task.answer));
    for (const auto& [answer, position] : nominees) {
      const auto count =
          static_cast<float>(std::max(1.0, static_cast<double>(position + 1) / nominees_kept));
      if (answer == task.answer) answer_count = count;
      if (random.uniform() * count < 1) rivals[answer] = count;
    }
    for (int draw = 0; draw < random_rivals; ++draw) {
      const Concept answer = draw_concept(random);
      if (question.allows(answer) &&
          !std::ranges::binary_search(nominees, answer, {}, &learned::Nominee::answer))
        rivals[answer] += count_if_drawn(answer);
    }
    rivals.erase(task.answer);
    std::vector<Concept> decoys = false_answers(question);
    std::erase(decoys, task.answer);

    std::vector<Concept> answers{task.answer};
    for (const auto& rival : rivals) answers.push_back(rival.first);
    std::ranges::copy_if(decoys, std::back_inserter(answers),
                         [&](Concept decoy) { return !rivals.contains(decoy); });
    const std::vector<learned::Evidence> evidence = examiner_.examine(answers, true);

    const std::size_t right = known_.graph.run(task.named, task.step).ends.size() +
                              held_out_.answers(task.named, task.step).size();
    Example example{task.id, held_out_.fold_of(triple), static_cast<float>(right), {}};
    example.cases.reserve(1 + rivals.size() + decoys.size() + 1);
    example.cases.emplace_back(Role::answer, triple.relation, answer_count, evidence[0]);
    for (std::size_t a = 1; a < answers.size(); ++a) {
      if (rivals.contains(answers[a]))
        example.cases.emplace_back(Role::rival, triple.relation, rivals[answers[a]], evidence[a]);
      if (std::ranges::count(decoys, answers[a]) > 0)
        example.cases.emplace_back(Role::decoy, triple.relation, decoy_count, evidence[a]);
    }
    return example;
  }

  /// Evenly half of the time, and otherwise by degree.
  Concept draw_concept(Random& random) const {
    const learned::Graph& graph = known_.graph;
    if (random.below(2) == 0) return static_cast<Concept>(random.below(graph.concepts()));
    return graph.end_of(static_cast<Index>(random.below(graph.edges())));
  }

  float count_if_drawn(Concept drawn) const {
    const learned::Graph& graph = known_.graph;
    const double chance =
        (1.0 / graph.concepts() + graph.degree(drawn) / static_cast<double>(graph.edges())) / 2;
    return static_cast<float>(1 / (chance * random_rivals));
  }

  /// What looks right and is not: the named concept's closest siblings in a hierarchy, and the
  /// opposites of its known answers.
  std::vector<Concept> false_answers(const Question& question) const {
    const learned::Graph& graph = known_.graph;
    const Relation relation = learned::relation_of(question.step);
    std::vector<Concept> found;
    const auto offer = [&](Concept answer, std::size_t limit) {
      if (found.size() < limit && question.allows(answer) && std::ranges::count(found, answer) == 0)
        found.push_back(answer);
    };
    const auto meet = [&](Concept a, Step from_a, Concept b, Step from_b) {
      const learned::Run of_b = graph.run(b, from_b);
      return std::ranges::count_if(graph.run(a, from_a).ends,
                                   [&](Concept third) { return of_b.has(third); });
    };
    if (is_hierarchy(known_.rules, relation)) {
      for (const Concept analogue : known_.rules.analogues(question.named)) {
        if (meet(question.named, learned::forwards(relation), analogue,
                 learned::forwards(relation)) >
            parents_per_link *
                meet(question.named, question.step, analogue, learned::reversed(question.step)))
          offer(analogue, most_decoys_of_a_kind);
      }
    }
    const std::size_t limit = found.size() + most_decoys_of_a_kind;
    for (const Step opposition : known_.rules.oppositions()) {
      if (learned::relation_of(opposition) == relation) continue;
      for (const Concept answer : graph.run(question.named, question.step).ends) {
        for (const Concept opposite : graph.run(answer, opposition).ends) offer(opposite, limit);
      }
    }
    return found;
  }

  /// The same pair under the relation of another held-out assertion, once for each pair.
  void add_wrong_relation(const Task& task, Example& example) {
    if (!learned::is_forwards(task.step)) return;
    const std::vector<Triple>& all = held_out_.asserted();
    const Triple wrong{task.named, all[Random(mix(~seed_, task.id)).below(all.size())].relation,
                       task.answer};
    if (!known_.graph.has(wrong) && !std::ranges::binary_search(all, wrong))
      example.cases.emplace_back(Role::lesson, wrong.relation, 1, examiner_.examine(wrong, true));
  }

  std::uint64_t seed_;
  learned::Knowledge known_;
  const HeldOut& held_out_;
  HeldOutQuestions questions_;
  learned::Examiner examiner_;
  learned::Shortlister shortlister_;
};

}  // namespace

Case::Case(Role its_role, Relation its_relation, float its_count, const learned::Evidence& evidence)
    : role(its_role), relation(its_relation), count(its_count) {
  constexpr std::uint32_t half_of_the_last_kept_bit = 1U << 15;
  std::ranges::transform(row_of(evidence), numbers.begin(), [](float value) {
    return static_cast<std::uint16_t>(
        (std::bit_cast<std::uint32_t>(value) + half_of_the_last_kept_bit) >> 16);
  });
}

std::vector<Example> make_examples(const Base& base, learned::Knowledge known,
                                   const HeldOut& held_out, const Pause& pause) {
  std::vector<Task> tasks;
  for (const auto& [start, relation, end] : held_out.asserted()) {
    tasks.push_back({start, learned::forwards(relation), end, tasks.size()});
    tasks.push_back({end, learned::backwards(relation), start, tasks.size()});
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
