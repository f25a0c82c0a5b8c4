#include "learning/factors/around.hpp"

#include <algorithm>
#include <cmath>

#include "core/sorted.hpp"
#include "learning/factors/schedule.hpp"
#include "parallel/exchange.hpp"

namespace blendspace::learning {
namespace {

constexpr Index passes_around = 8;
/// About so many of a changed concept's old edges hold it in place.
constexpr double rehearsed_edges = 32;
/// About so many other concepts take part, as negatives alone.
constexpr double bystanders = 4096;

/// Collective. Those that the changed concepts are trained on.
WeightedTriples assertions_around(const Base& base, const GraphChange& change) {
  WeightedTriples found;
  base.comm.agree([&] {
    for (Index owned = base.owners.begin(); owned < base.owners.end(); ++owned) {
      const auto here = static_cast<Concept>(owned);
      if (!change.has_changed(here)) continue;
      change.graph().for_each_edge(here, [&](const graph::Edge& edge) {
        const Triple triple = triple_of(here, edge.slot, edge.end);
        const double draw = Random(hash_of(base.seed(), triple)).uniform();
        if (draw * change.graph().degree(here) < rehearsed_edges || change.is_new(triple))
          found.push_back({triple, edge.strength});
      });
    }
  });
  found = send_to_starts(base, found);
  erase_repeats(found, &WeightedTriple::triple);
  return found;
}

/// Collective. Numbers from 0 the concepts that take part, in `assertions` too, and returns this
/// rank's. Each stays with its owner.
std::vector<Concept> renumber(const Base& base, WeightedTriples& assertions) {
  std::vector<Concept> named;
  std::vector<int> owners;
  for (const WeightedTriple& each : assertions) {
    for (const Concept end : {each.triple.start, each.triple.end}) {
      named.push_back(end);
      owners.push_back(base.owners.owner(end));
    }
  }
  const parallel::Route route(base.comm, owners);
  Buffer<Concept> asked = route.send(named);
  std::vector<Concept> taking_part(asked.begin(), asked.end());
  for (Index owned = base.owners.begin(); owned < base.owners.end(); ++owned) {
    if (Random(mix(base.seed(), owned)).uniform() * static_cast<double>(base.owners.total()) <
        bystanders)
      taking_part.push_back(static_cast<Concept>(owned));
  }
  std::ranges::sort(taking_part);
  erase_repeats(taking_part);
  const Index first = base.comm.sum_before(std::ssize(taking_part));
  for (Concept& each : asked)
    each = static_cast<Concept>(
        first + (std::ranges::lower_bound(taking_part, each) - taking_part.begin()));
  const Buffer<Concept> numbers = route.reply(asked);
  for (std::size_t a = 0; a < assertions.size(); ++a)
    assertions[a].triple = {numbers[2 * a], assertions[a].triple.relation, numbers[2 * a + 1]};
  return taking_part;
}

}  // namespace

void train_around(const Base& base, const GraphChange& change, const WeightedTriples& assertions,
                  FactorState& state) {
  WeightedTriples near = assertions_around(base, change);
  if (!base.comm.any(!near.empty())) return;
  const std::vector<Concept> taking_part = renumber(base, near);

  Training training = Training::of(base, change.graph(), assertions);
  const std::vector<float> masses = std::exchange(training.masses, {});
  training.owners = parallel::Partition::from_local_size(base.comm, std::ssize(taking_part));
  training.assertions = near;
  training.moves_relations = false;
  const std::size_t width = state.width;
  FactorState part(std::ssize(taking_part), base.codes(), width);
  part.relations = state.relations;
  base.comm.agree([&] {
    for (std::size_t p = 0; p < taking_part.size(); ++p) {
      const Index i = taking_part[p] - base.owners.begin();
      training.masses.push_back(masses[i]);
      std::copy_n(&state.concepts[i * width], width, &part.concepts[p * width]);
      part.concept_squares[p] =
          change.has_changed(taking_part[p]) ? state.concept_squares[i] : INFINITY;
    }
  });

  FactorTrainer trainer(std::move(training), part);
  for (Schedule schedule; schedule.pass < passes_around;)
    make_pass(trainer, schedule, schedule.pass, passes_around, [] {});

  for (std::size_t p = 0; p < taking_part.size(); ++p) {
    if (std::isinf(part.concept_squares[p])) continue;
    const Index i = taking_part[p] - base.owners.begin();
    std::copy_n(&part.concepts[p * width], width, &state.concepts[i * width]);
    state.concept_squares[i] = part.concept_squares[p];
  }
}

}  // namespace blendspace::learning
