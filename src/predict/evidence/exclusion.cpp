#include <algorithm>

#include "predict/alternatives.hpp"
#include "predict/evidence/kind.hpp"

namespace blendspace::predict {
namespace {

/// What one end's other answers say against the other end.
struct ExclusionNumbers {
  /// It has another answer, where the slot's holders seldom have two.
  float is_answered;
  /// It has an alternative that hardly any concept has together with this one, by how many could
  /// have: a phrase with the same last word, or an analogue.
  float by_phrase;
  float by_analogue;
  /// The largest share of an alternative's holders that do have both.
  float together;
};
static_assert(2 * width_of<ExclusionNumbers> == widths::exclusion);

/// A concept with more answers takes nearly any.
constexpr std::size_t most_excluding_answers = 40;
constexpr std::size_t analogues_as_alternatives = 8;

class ExclusionGatherer final : public Gatherer {
 public:
  using Gatherer::Gatherer;

  void gather(std::span<const Examined> answers, EvidenceColumns out) override {
    for (std::size_t a = 0; a < answers.size(); ++a) {
      const auto& [answer, ends, own] = answers[a];
      out.set(a, std::array{weigh(ends[0], ends[1].concept_id, own),
                            weigh(ends[1], ends[0].concept_id, own)});
    }
  }

  /// The known answer that excludes this one, or if the part speaks for it, that goes with it.
  void illustrate(Triple triple, ScorePart& part) override {
    StrongestCases cases;
    from_both_ends(triple, [&](Concept here, Slot slot, Concept there) {
      const graph::Run run = known_.graph.run(here, slot);
      for_each_alternative({here, run}, there, [&](Concept other, bool, Overlap overlap) {
        if (overlap.excludes() == (part.contribution < 0))
          cases.offer(triple_of(here, slot, other), overlap.tried);
      });
      constexpr float mostly_one_answer = 0.8F;
      if (part.contribution >= 0 || singleness(slot) < mostly_one_answer) return;
      for_each_spaced(run.ends, 2, [&](Concept other) {
        if (other != there) cases.offer(triple_of(here, slot, other), most_excluding_answers);
      });
    });
    part.assertions = cases.take();
  }

 private:
  /// 1 if no holder of the slot has two answers.
  float singleness(Slot slot) const {
    const Profile& profile = known_.rules.profile(slot);
    return static_cast<float>(profile.holders) /
           (static_cast<float>(profile.edges) + assumed_failures);
  }

  /// Calls `visit(other, is_phrase, overlap)` for the known answers that are alternatives to one.
  template <class Visit>
  void for_each_alternative(const TripleEnd& here, Concept answer, Visit visit) const {
    const graph::Graph& graph = known_.graph;
    const std::span<const Concept> known = here.run.ends;
    if (known.empty() || known.size() > most_excluding_answers) return;
    const auto offer = [&](Concept other, bool is_phrase) {
      visit(other, is_phrase, overlap_of(graph, answer, other, here.run.slot, here.concept_id));
    };
    if (const Concept word = last_word_of(graph, answer); word != no_concept) {
      const graph::Run phrases =
          graph.run(word, backwards(graph.codes.derived(Derived::ends_in_word)));
      for (const Concept other : known) {
        if (phrases.has(other) && !are_forms(graph, answer, other)) offer(other, true);
      }
    }
    const std::span<const Concept> analogues = known_.rules.analogues(answer).concepts;
    for (const Concept other :
         analogues.first(std::min(analogues.size(), analogues_as_alternatives))) {
      if (here.run.has(other)) offer(other, false);
    }
  }

  ExclusionNumbers weigh(const TripleEnd& here, Concept answer, Index own) const {
    ExclusionNumbers found{};
    if (std::ssize(here.run.ends) == own) return found;
    found.is_answered = -simd::log(1 - singleness(here.run.slot));
    for_each_alternative(here, answer, [&](Concept /*other*/, bool is_phrase, Overlap overlap) {
      float& against = is_phrase ? found.by_phrase : found.by_analogue;
      against = std::max(against, overlap.exclusion() * log_count(overlap.tried + 1));
      found.together = std::max(found.together, spread(overlap.shared / (overlap.tried + 1)));
    });
    return found;
  }
};

}  // namespace

EvidenceKind kinds::exclusion() { return {"exclusion", make_gatherer<ExclusionGatherer>}; }

}  // namespace blendspace::predict
