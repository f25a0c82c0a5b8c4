#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <utility>

#include "core/random.hpp"
#include "predict/evidence/kind.hpp"

namespace blendspace::predict {
namespace {

/// Evidence from across bridges. A concept's *partners* are what it is linked to in other sources.
/// An assertion between partners of the two ends is *carried* over. It is trusted as often as
/// carried assertions of its source and relation are right here, and less for a link whose two
/// concepts have little else in common.
struct BridgeNumbers {
  /// The root of the chance that a carried assertion is right, by the trials from each end.
  std::array<float, 2> trust;
  /// The pairs of partners: all of them, those that any assertion joins, those that this relation
  /// joins, and those that it does not although one of the two has it with another concept.
  float pairs;
  float linked;
  float agreeing;
  float disagreeing;
};
static_assert(width_of<BridgeNumbers> == widths::bridges);

/// These bound the work and the memory, however large the graph.
constexpr std::size_t most_partners = 16;
constexpr std::size_t most_carried_edges = 2000;
constexpr std::size_t most_sampled_holders = 300;
constexpr std::size_t most_remembered = 100'000;
/// How many observations an expectation counts for, against what a relation or a link shows itself.
constexpr double expectation_weight = 4;
constexpr double least_trust = 0.02;

class BridgeGatherer final : public Gatherer {
 public:
  using Gatherer::Gatherer;

  void nominate(const Question& /*question*/, Shortlist& shortlist) override {
    for (const Concept partner : partners_) {
      for_each_carried(partner, source_of(named_), [&](Slot theirs, Concept answer) {
        if (const float amount = trust(named_, slot_, partner, theirs); amount > 0)
          shortlist.vote(Shortlist::Vote::strong, answer, amount);
      });
    }
  }

  void gather(std::span<const Examined> answers, EvidenceColumns out) override {
    for (std::size_t a = 0; a < answers.size() && !partners_.empty(); ++a)
      out.set(a, compare(answers[a].answer));
  }

  void illustrate(Triple triple, ScorePart& part) override {
    StrongestCases cases;
    for_each_pair(is_forwards(slot_) ? triple.end : triple.start, [&](Concept near, Concept far) {
      for_each_slot_between(near, far, [&](Slot theirs) {
        cases.offer(triple_of(near, theirs, far), trust(named_, slot_, near, theirs));
      });
    });
    part.assertions = cases.take();
  }

 private:
  struct Tally {
    double carried = 0;
    double right = 0;
  };
  /// How often what is carried into a source is there: under the same relation, and under any.
  struct Agreement {
    double same_relation = 0;
    double any_relation = 0;
  };
  /// By the source and slot that assertions are carried from.
  using Tallies = std::map<std::pair<int, Slot>, Tally>;

  void prepare() override {
    partners_ = partners_of(named_);
    if (reliabilities_.size() > most_remembered) reliabilities_.clear();
    if (tallies_.size() > most_remembered) tallies_.clear();
  }
  int source_of(Concept concept_id) const { return known_.source_of(concept_id); }

  /// In each other source, by the shortest chain of links. A learned graph has them as edges.
  std::vector<Concept> partners_of(Concept own) const {
    std::vector<Concept> found;
    if (known_.model.recipe.bridges.empty()) return found;
    if (known_.is_learned()) {
      const Slot link = forwards(known_.graph.codes.derived(Derived::bridged_to));
      for (const Slot slot : {link, mirror(link)}) {
        const std::span<const Concept> ends = known_.graph.run(own, slot).ends;
        std::copy_n(ends.begin(), std::min(ends.size(), most_partners - found.size()),
                    std::back_inserter(found));
      }
      return found;
    }
    for (std::size_t next = 0; next <= found.size(); ++next) {
      const auto earlier = std::ssize(found);
      for (const graph::Links::Link& link : known_.links.of(next == 0 ? own : found[next - 1])) {
        const int source = known_.model.own_source(link.to);
        const bool is_reached =
            std::any_of(found.begin(), found.begin() + earlier,
                        [&](Concept each) { return source_of(each) == source; });
        if (found.size() < most_partners && source != source_of(own) && !is_reached &&
            !known_.links.is_non_match(own, link.to))
          found.push_back(static_cast<Concept>(link.to));
      }
    }
    return found;
  }

  /// Calls `visit(slot, answer)` for each of a partner's assertions that can be carried into a
  /// source.
  template <class Visit>
  void for_each_carried(Concept partner, int into, Visit visit) const {
    std::size_t left = most_carried_edges;
    known_.graph.for_each_stated_run(partner, [&](const graph::Run& run) {
      const std::span<const Concept> ends = run.ends.first(std::min(run.ends.size(), left));
      left -= ends.size();
      for (const Concept end : ends) {
        for (const Concept answer : partners_of(end)) {
          if (source_of(answer) == into) visit(run.slot, answer);
        }
      }
    });
  }

  /// Calls `visit` with each partner of the named concept and one of the answer in the same source.
  template <class Visit>
  void for_each_pair(Concept answer, Visit visit) const {
    if (answer == named_ || source_of(answer) != source_of(named_)) return;
    for (const Concept far : partners_of(answer)) {
      for (const Concept near : partners_) {
        if (source_of(near) == source_of(far)) visit(near, far);
      }
    }
  }

  template <class Visit>
  void for_each_slot_between(Concept from, Concept to, Visit visit) const {
    known_.graph.for_each_stated_run(from, [&](const graph::Run& run) {
      if (run.has(to)) visit(run.slot);
    });
  }
  bool are_neighbours(Concept one, Concept other) const {
    bool found = false;
    for_each_slot_between(one, other, [&](Slot /*slot*/) { found = true; });
    return found;
  }

  BridgeNumbers compare(Concept answer) {
    BridgeNumbers found{};
    std::array<float, 2>& trusts = found.trust;
    const auto add = [](float& chance, float more) { chance += (1 - chance) * more; };
    for_each_pair(answer, [&](Concept near, Concept far) {
      bool is_linked = false;
      for_each_slot_between(near, far, [&](Slot theirs) {
        is_linked = true;
        add(trusts[named_side()], trust(named_, slot_, near, theirs));
        if (known_.rules.are_stored())
          add(trusts[1 - named_side()], trust(answer, mirror(slot_), far, mirror(theirs)));
      });
      const graph::Run run = known_.graph.run(near, slot_);
      found.pairs += 1;
      found.linked += is_linked ? 1 : 0;
      found.agreeing += run.has(far) ? 1 : 0;
      if (!run.has(far) && (run.number >= 0 || known_.graph.run(far, mirror(slot_)).number >= 0))
        found.disagreeing += 1;
    });
    return {{std::sqrt(trusts[0]), std::sqrt(trusts[1])},
            log_count(found.pairs),
            log_count(found.linked),
            log_count(found.agreeing),
            log_count(found.disagreeing)};
  }

  /// The chance that what `partner` has by the slot `theirs` fills `slot` for `own`; 0 if slight.
  float trust(Concept own, Slot slot, Concept partner, Slot theirs) {
    const Tallies& tallies = tallies_of(source_of(own), slot);
    const auto found = tallies.find({source_of(partner), theirs});
    const Tally tally = found != tallies.end() ? found->second : Tally();
    const double expected = theirs == slot ? agreement_of(source_of(own)).same_relation : 0;
    const double chance =
        (tally.right + expected * expectation_weight) / (tally.carried + expectation_weight);
    if (chance < least_trust) return 0;
    const double deserved = chance * reliability(own, partner);
    return deserved < least_trust ? 0 : static_cast<float>(deserved);
  }

  /// From 0 to 1: how much a link's two concepts agree, against what is usual.
  double reliability(Concept own, Concept partner) {
    const auto [place, is_new] = reliabilities_.try_emplace({own, partner}, 0);
    if (!is_new) return place->second;
    Tally tally;
    for_each_carried(partner, source_of(own), [&](Slot /*theirs*/, Concept answer) {
      tally.carried += 1;
      tally.right += are_neighbours(own, answer) ? 1 : 0;
    });
    // A concept of which little is said here cannot agree in more than that.
    const double chances =
        std::min(tally.carried, static_cast<double>(known_.graph.stated_degree(own)));
    const double usual = agreement_of(source_of(own)).any_relation;
    if (usual > 0)
      place->second = std::min(1.0, (tally.right + usual * expectation_weight) /
                                        (usual * (chances + expectation_weight)));
    return place->second;
  }

  /// Calls `visit(own, partner)` for a scattered sample of a source's linked concepts, which are
  /// drawn from `count` by `concept_at`.
  template <class ConceptAt, class Visit>
  void sample_links(int source, std::size_t count, ConceptAt concept_at, Visit visit) const {
    for (std::size_t i = 0, taken = 0;
         i < std::min(count, most_remembered) && taken < most_sampled_holders; ++i) {
      const auto own = static_cast<Concept>(concept_at(scattered(i, count)));
      if (source_of(own) != source) continue;
      const std::vector<Concept> partners = partners_of(own);
      taken += partners.empty() ? 0 : 1;
      for (const Concept partner : partners) visit(own, partner);
    }
  }

  const Tallies& tallies_of(int source, Slot slot) {
    const auto [place, is_new] = tallies_.try_emplace({source, slot});
    Tallies& tallies = place->second;
    if (!is_new) return tallies;
    const std::span<const model::Feature> holders = known_.features.of(slot);
    sample_links(
        source, holders.size(), [&](std::size_t i) { return holders[i].named; },
        [&](Concept own, Concept partner) {
          const graph::Run run = known_.graph.run(own, slot);
          if (run.ends.empty()) return;
          for_each_carried(partner, source, [&](Slot theirs, Concept answer) {
            Tally& tally = tallies[{source_of(partner), theirs}];
            tally.carried += 1;
            tally.right += run.has(answer) ? 1 : 0;
          });
        });
    return tallies;
  }

  const Agreement& agreement_of(int source) {
    const auto [place, is_new] = agreements_.try_emplace(source);
    if (!is_new) return place->second;
    double carried = expectation_weight;
    Agreement sums;
    sample_links(source, known_.graph.concepts(), std::identity(),
                 [&](Concept own, Concept partner) {
                   for_each_carried(partner, source, [&](Slot theirs, Concept answer) {
                     carried += 1;
                     sums.same_relation += known_.graph.run(own, theirs).has(answer) ? 1 : 0;
                     sums.any_relation += are_neighbours(own, answer) ? 1 : 0;
                   });
                 });
    return place->second = {sums.same_relation / carried, sums.any_relation / carried};
  }

  std::vector<Concept> partners_;
  std::map<int, Agreement> agreements_;
  std::map<std::pair<int, Slot>, Tallies> tallies_;
  std::map<std::pair<Concept, Concept>, double> reliabilities_;
};

}  // namespace

EvidenceKind kinds::bridges() {
  return {.name = "bridges",
          .make = make_gatherer<BridgeGatherer>,
          .fixed_weights = floats_of(BridgeNumbers{.trust = {50, 50}})};
}

}  // namespace blendspace::predict
