// evidence MODEL TRIPLES COUNT
// Asks about COUNT of the triples from both ends, and writes each shortlist's evidence to standard
// output as rows of float32: the question's number, 1 for the right answer, and the evidence.
// Without arguments it lists the kinds, each with its first position, its power and its fixed
// weights.

#include <fmt/ranges.h>

#include <cstdio>
#include <set>
#include <string>

#include "evaluate/triples.hpp"

using namespace blendspace;

int main(int count, char** words) {
  if (count != 4) {
    for (const predict::EvidenceKind& kind : predict::evidence_kinds()) {
      if (kind.serves(false, predict::Basis::all))
        fmt::print("{} {} {} {}\n", kind.name, kind.first, kind.weighs_squares ? 2 : 1,
                   fmt::join(kind.fixed_weights, " "));
    }
    return 0;
  }
  const query::Session session(words[1]);
  const predict::Knowledge& known = session.predictor->known;
  std::vector<Triple> triples;
  for (const auto& found : look_up(session, evaluate::read_triples(words[2]))) {
    if (found.is_whole() && found.value > 0) triples.push_back(found.numbers());
  }
  const std::set<Triple> right(triples.begin(), triples.end());
  const std::size_t asked = std::min<std::size_t>(std::stoul(words[3]), triples.size());

  predict::Examiner examiner(known, predict::Basis::all);
  for (std::size_t number = 0; number < 2 * asked; ++number) {
    const Triple target = triples[number / 2 * triples.size() / asked];
    const Concept named = number % 2 == 0 ? target.start : target.end;
    const Slot slot = number % 2 == 0 ? forwards(target.relation) : backwards(target.relation);
    predict::Question question =
        session.predictor.question(named, slot, session.model.own_source(named), 0);
    question.allows = [&, in_source = question.allows](Concept answer) {
      const Triple triple = triple_of(named, slot, answer);
      return triple == target ||
             (in_source(answer) && !right.contains(triple) && !known.graph.has(triple));
    };
    question = with_possible_answers(question, known, predict::Basis::all);
    examiner.ask(named, slot);
    const std::vector<Concept> answers =
        answers_of(examiner.shortlist(question, known.factors.best({&question, 1}).front()));
    const std::vector<predict::Evidence> evidence = examiner.examine(answers);
    for (std::size_t a = 0; a < answers.size(); ++a) {
      const std::array head{static_cast<float>(number),
                            triple_of(named, slot, answers[a]) == target ? 1.0F : 0.0F};
      std::fwrite(head.data(), sizeof head, 1, stdout);
      std::fwrite(evidence[a].data(), sizeof evidence[a], 1, stdout);
    }
  }
}
