#include "curation/audit/mistakes.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <tuple>
#include <utility>

#include "core/random.hpp"

namespace blendspace::curation {
namespace {

/// Of the assertions that are drawn, this share become mistakes, and the rest are real examples.
constexpr double spoilt_share = 0.4;

struct Drawn {
  /// Only those that agree in this exchange ends.
  auto group() const {
    return std::tuple(mistake, is_spoilt, gives_start, source,
                      mistake == Mistake::same_relation ? assertion.triple.relation : 0);
  }

  learning::WeightedTriple assertion;
  Mistake mistake;
  bool is_spoilt;
  bool gives_start;
  int source;
  std::uint64_t order;
};

class Planter {
 public:
  Planter(const model::StoredModel& model, const graph::Graph& graph)
      : model_(model), graph_(graph) {}

  void exchange(const Drawn& one, const Drawn& other) {
    std::array made{one.assertion, other.assertion};
    const auto side = one.gives_start ? &Triple::start : &Triple::end;
    std::swap(made[0].triple.*side, made[1].triple.*side);
    const bool is_possible = is_new(made[0].triple) && is_new(made[1].triple) &&
                             listed(made[0].triple) != listed(made[1].triple);
    if (one.is_spoilt && is_possible) {
      for (const learning::WeightedTriple& each : made) add(each, false, one.mistake);
      for (const Drawn& each : {one, other})
        planting.replaced.push_back(listed(each.assertion.triple));
    }
    if (one.is_spoilt) return;
    for (const Drawn& each : {one, other})
      add(each.assertion, true, is_possible ? one.mistake : Mistake::none);
  }

  /// For one that exchanges with no other.
  void take_alone(const Drawn& drawn) {
    if (!drawn.is_spoilt) return add(drawn.assertion, true, Mistake::none);
    if (drawn.mistake != Mistake::any_concepts) return;
    Random random(drawn.order);
    learning::WeightedTriple made = drawn.assertion;
    // A base that is mostly terms or phrases without assertions could keep this drawing for long.
    constexpr int most_draws = 20;
    for (Concept* end : {&made.triple.start, &made.triple.end}) {
      for (int draw = 0; draw < most_draws; ++draw) {
        const auto any = static_cast<Concept>(random.below(graph_.concepts()));
        if (!graph_.is_stated(any) || model_.own_source(any) != drawn.source) continue;
        *end = any;
        break;
      }
    }
    if (is_new(made.triple)) add(made, false, drawn.mistake);
  }

  Planting planting;

 private:
  Triple listed(Triple triple) const {
    if (!is_listed_direction(model_, triple)) std::swap(triple.start, triple.end);
    return triple;
  }
  bool is_new(Triple triple) const {
    return triple.start != triple.end && !graph_.has(triple) &&
           !graph_.has({triple.start, graph_.codes.denial_of(triple.relation), triple.end}) &&
           !made_.contains(listed(triple));
  }
  void add(learning::WeightedTriple assertion, bool is_real, Mistake mistake) {
    assertion.triple = listed(assertion.triple);
    if (!is_real) made_.insert(assertion.triple);
    planting.examples.push_back({assertion, is_real, mistake});
  }

  const model::StoredModel& model_;
  const graph::Graph& graph_;
  std::set<Triple> made_;
};

}  // namespace

Planting draw_planting(parallel::Comm comm, const model::StoredModel& model,
                       const graph::Graph& graph, const learning::WeightedTriples& stated,
                       double share, std::uint64_t seed) {
  std::vector<Drawn> mine;
  comm.agree([&] {
    for (learning::WeightedTriple assertion : stated) {
      Triple& triple = assertion.triple;
      Random random(learning::hash_of(seed, triple));
      // No mistake is a loop, so a loop would be known for real at a glance.
      if (random.uniform() * spoilt_share >= share || triple.start == triple.end) continue;
      if (model.recipe.is_symmetric(model.relations[triple.relation]) && random.below(2) == 0)
        std::swap(triple.start, triple.end);
      mine.push_back({assertion, static_cast<Mistake>(random.below(mistake_kinds)),
                      random.uniform() < spoilt_share, random.below(2) == 0,
                      model.own_source(triple.start), random.next()});
    }
  });
  std::vector<Drawn> drawn = comm.all_gather(mine);
  std::ranges::sort(drawn, {},
                    [](const Drawn& each) { return std::pair(each.group(), each.order); });

  Planter planter(model, graph);
  comm.agree([&] {
    for (std::size_t i = 0; i < drawn.size(); ++i) {
      if (drawn[i].mistake != Mistake::any_concepts && i + 1 < drawn.size() &&
          drawn[i].group() == drawn[i + 1].group()) {
        planter.exchange(drawn[i], drawn[i + 1]);
        ++i;
      } else {
        planter.take_alone(drawn[i]);
      }
    }
  });
  std::ranges::sort(planter.planting.replaced);
  std::ranges::sort(planter.planting.examples, {}, [](const Planting::Example& each) {
    return std::pair(each.assertion.triple.relation, each.assertion.triple);
  });
  return std::move(planter.planting);
}

}  // namespace blendspace::curation
