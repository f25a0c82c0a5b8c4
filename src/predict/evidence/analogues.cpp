#include <algorithm>

#include "predict/evidence/kind.hpp"
#include "predict/likeness.hpp"

namespace blendspace::predict {
namespace {

/// What the analogues of one end say of the other end.
struct AnalogueNumbers {
  /// Of the analogues' summed likeness, the share that asserts it.
  float share;
  float voters;
  float likest_voter;
  float denying_share;
  /// How like the other end it is itself.
  float likeness;
};
static_assert(2 * width_of<AnalogueNumbers> == widths::analogues);

AnalogueNumbers poll(Analogues analogues, const TripleEnd& there) {
  AnalogueNumbers found{};
  float all = 0;
  for (std::size_t i = 0; i < analogues.concepts.size(); ++i) {
    const Concept analogue = analogues.concepts[i];
    const float likeness = analogues.likenesses[i];
    all += likeness;
    if (analogue == there.concept_id) found.likeness = likeness;
    if (there.denied.has(analogue)) found.denying_share += likeness;
    if (!there.run.has(analogue)) continue;
    found.share += likeness;
    found.voters += 1;
    found.likest_voter = std::max(found.likest_voter, likeness);
  }
  if (all == 0) return found;
  return {spread(found.share / all), log_count(found.voters), spread(found.likest_voter),
          spread(found.denying_share / all), spread(found.likeness)};
}

/// Without stored analogues, those of every candidate would cost too much. But likeness is mutual,
/// so a few of the known answers can tell which candidates they are like, by their rarest edges.
constexpr std::size_t most_answers_consulted = 20;
constexpr std::size_t commonest_edge_of_answers = 100;

class AnalogueGatherer final : public Gatherer {
 public:
  using Gatherer::Gatherer;

  void nominate(const Question& /*question*/, Shortlist& shortlist) override {
    const auto vote = [&](Concept answer, float likeness) {
      shortlist.vote(Shortlist::Vote::weak, answer, likeness);
    };
    const Analogues of_named = analogues_of(named_);
    for (std::size_t i = 0; i < of_named.concepts.size(); ++i) {
      const std::span<const Concept> ends = known_.graph.run(of_named.concepts[i], slot_).ends;
      if (ends.size() > widest_nominating_run) continue;
      for (const Concept answer : ends) vote(answer, of_named.likenesses[i]);
    }
    for (const Concept answer : known_answers(widest_nominating_run)) {
      const Analogues of_answer = known_.rules.analogues(answer);
      for (std::size_t i = 0; i < of_answer.concepts.size(); ++i)
        vote(of_answer.concepts[i], of_answer.likenesses[i]);
    }
    for (std::size_t place = 0; place < alike_.size(); ++place)
      vote(alike_places_.met()[place], alike_[place].sum);
  }

  void gather(std::span<const Examined> answers, EvidenceColumns out) override {
    const std::size_t here = named_side();
    for (std::size_t a = 0; a < answers.size(); ++a) {
      const std::array<TripleEnd, 2>& ends = answers[a].ends;
      std::array<AnalogueNumbers, 2> found{};
      found[here] = poll(analogues_of(named_), ends[1 - here]);
      if (known_.rules.are_stored()) {
        found[1 - here] = poll(known_.rules.analogues(answers[a].answer), ends[here]);
      } else if (const Alike* alike = alike_to(answers[a].answer)) {
        found[1 - here] = {spread(alike->sum), log_count(alike->voters), spread(alike->most)};
      }
      out.set(a, found);
    }
  }

  void illustrate(Triple triple, ScorePart& part) override {
    const graph::Graph& graph = known_.graph;
    StrongestCases cases;
    from_both_ends(triple, [&](Concept here, Slot slot, Concept there) {
      const Analogues analogues = analogues_of(here);
      for (std::size_t i = 0; i < analogues.concepts.size(); ++i) {
        for (const Slot said : {slot, graph.codes.denial_of_slot(slot)}) {
          if (graph.run(analogues.concepts[i], said).has(there))
            cases.offer(triple_of(analogues.concepts[i], said, there), analogues.likenesses[i]);
        }
      }
    });
    if (const Alike* alike = alike_to(is_forwards(slot_) ? triple.end : triple.start))
      cases.offer(triple_of(named_, slot_, alike->likest), alike->most);
    part.assertions = cases.take();
  }

 private:
  /// How like a candidate the known answers are.
  struct Alike {
    float sum = 0;
    float voters = 0;
    float most = 0;
    Concept likest = no_concept;
  };

  void prepare() override {
    if (known_.rules.are_stored()) return;
    concepts_.clear();
    likenesses_.clear();
    for (const auto& [analogue, likeness] : finder_.analogues_of(named_, slot_)) {
      concepts_.push_back(static_cast<Concept>(analogue));
      likenesses_.push_back(static_cast<float>(likeness));
    }
    alike_.clear();
    alike_places_.clear();
    for (const Concept answer : known_answers(most_answers_consulted)) {
      finder_.for_each_alike(
          answer, commonest_edge_of_answers, named_, [&](Concept other, float likeness) {
            const std::uint32_t place = alike_places_.add(other);
            if (place == alike_.size()) alike_.emplace_back();
            Alike& alike = alike_[place];
            alike = {alike.sum + likeness, alike.voters + 1, std::max(alike.most, likeness),
                     likeness > alike.most ? answer : alike.likest};
          });
    }
  }

  std::span<const Concept> known_answers(std::size_t most) const {
    const std::span<const Concept> answers = known_.graph.run(named_, slot_).ends;
    return answers.first(std::min(answers.size(), most));
  }
  Analogues analogues_of(Concept concept_id) const {
    return known_.rules.are_stored() || concept_id != named_ ? known_.rules.analogues(concept_id)
                                                             : Analogues{concepts_, likenesses_};
  }
  const Alike* alike_to(Concept answer) const {
    const std::uint32_t place = alike_places_.find(answer);
    return place == graph::Places::none ? nullptr : &alike_[place];
  }

  /// What stands in for stored analogues.
  LikenessFinder finder_{known_.graph};
  std::vector<Concept> concepts_;
  std::vector<float> likenesses_;
  graph::Places alike_places_{known_.graph.concepts()};
  std::vector<Alike> alike_;
};

}  // namespace

EvidenceKind kinds::analogues() {
  constexpr AnalogueNumbers of_end{.share = 0.122F, .voters = 0.1F};
  return {.name = "analogues",
          .make = make_gatherer<AnalogueGatherer>,
          .fixed_weights = floats_of(std::array{of_end, of_end}),
          .weighs_squares = true};
}

}  // namespace blendspace::predict
