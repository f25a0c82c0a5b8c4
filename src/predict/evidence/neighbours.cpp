#include <algorithm>
#include <cmath>
#include <utility>

#include "predict/evidence/kind.hpp"

namespace blendspace::predict {
namespace {

/// The two concepts' own edges, whatever the rules say.
struct NeighbourNumbers {
  float links;
  float derived_links;
  float denied_links;
  float is_reversed;
  /// Neighbours that both have: counted, by flow, and by flow if both have them by one slot.
  float shared;
  float shared_flow;
  float alike_flow;
  /// Under this relation: both lead to a third, which makes them siblings; a third leads to both;
  /// a third lies between them; or it does so the other way round.
  float siblings;
  float co_answers;
  float between;
  float between_reversed;
  /// They are opposites, or this side's concept has the relation to an opposite of the other.
  float are_opposites;
  std::array<float, 2> has_opposite;
};
static_assert(width_of<NeighbourNumbers> == widths::neighbours);

class NeighbourGatherer final : public Gatherer {
 public:
  using Gatherer::Gatherer;

  void gather(std::span<const Examined> answers, EvidenceColumns out) override {
    for (std::size_t a = 0; a < answers.size(); ++a) {
      if (answers[a].answer != named_) out.set(a, all_spread(compare(answers[a].answer)));
    }
  }

  /// A short path that speaks against the triple if the part does, and otherwise the closest one.
  void illustrate(Triple triple, ScorePart& part) override {
    std::pair<int, float> best{-1, 0};
    for_each_path_of(known_, triple, [&](const Path& path) {
      const Body& body = path.body;
      if (length_of(body) > 2 || body == body_of({forwards(triple.relation)})) return;
      const bool are_siblings =
          body[0] == forwards(triple.relation) && body[1] == backwards(triple.relation);
      const int objection = opposes(body[0]) || opposes(body[1]) ? 2 : are_siblings ? 1 : 0;
      const std::pair merit{part.contribution < 0 ? objection : 0, 1 / path.branching};
      if (merit <= best) return;
      best = merit;
      part.assertions = assertions_on(path, triple.end);
    });
  }

 private:
  void prepare() override {
    if (std::exchange(centre_, named_) != named_) around_named_.centre_on(named_);
  }
  bool opposes(Slot slot) const { return std::ranges::count(known_.rules.oppositions(), slot) > 0; }

  NeighbourNumbers compare(Concept answer) const {
    NeighbourNumbers found{};
    const bool named_is_start = is_forwards(slot_);
    around_named_.for_each_slot(answer, [&](Slot from_named) {
      add_link(named_is_start ? from_named : mirror(from_named), found);
    });
    known_.graph.for_each_run(answer, [&](const graph::Run& run) {
      for (const Concept third : run.ends) {
        if (!around_named_.has(third) || third == answer || third == named_) continue;
        const float flow = 1 / std::sqrt(static_cast<float>(known_.graph.degree(third)));
        around_named_.for_each_slot(third, [&](Slot from_named) {
          add_shared(named_is_start ? from_named : run.slot, named_is_start ? run.slot : from_named,
                     flow, found);
        });
      }
    });
    return found;
  }

  /// An edge from the start to the end, unless it is the triple or its denial.
  void add_link(Slot from_start, NeighbourNumbers& found) const {
    const RelationCodes& codes = known_.graph.codes;
    const Slot ahead = forwards(relation_of(slot_));
    if (from_start == ahead || from_start == codes.denial_of_slot(ahead)) return;
    const Relation linking = relation_of(from_start);
    (linking < codes.stated     ? found.links
     : codes.is_denial(linking) ? found.denied_links
                                : found.derived_links) += 1;
    if (from_start == mirror(ahead)) found.is_reversed = 1;
    if (opposes(from_start)) found.are_opposites = 1;
  }

  /// A third concept that the start leads to by one slot, and the end by another.
  void add_shared(Slot from_start, Slot from_end, float flow, NeighbourNumbers& found) const {
    const Slot ahead = forwards(relation_of(slot_));
    const Slot back = mirror(ahead);
    found.shared += 1;
    found.shared_flow += flow;
    if (from_start == from_end) found.alike_flow += flow;
    if (from_start == ahead && from_end == ahead) found.siblings += flow;
    if (from_start == back && from_end == back) found.co_answers += flow;
    if (from_start == ahead && from_end == back) found.between += flow;
    if (from_start == back && from_end == ahead) found.between_reversed += flow;
    if (from_start == ahead && opposes(from_end)) found.has_opposite[0] = 1;
    if (from_end == back && opposes(from_start)) found.has_opposite[1] = 1;
  }

  graph::Neighbours around_named_{known_.graph};
  Concept centre_ = no_concept;
};

}  // namespace

EvidenceKind kinds::neighbours() { return {"neighbours", make_gatherer<NeighbourGatherer>}; }

}  // namespace blendspace::predict
