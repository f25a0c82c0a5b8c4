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

/// A concept with more edges is *busy*. A neighbour that two concepts share does not count if both
/// it and one of them are busy, so it can always be found without going through a busy one's edges.
constexpr std::uint32_t most_unbusy_edges = 1000;
/// For all busy answers of one question.
constexpr Index most_neighbour_work = 400'000;

class NeighbourGatherer final : public Gatherer {
 public:
  using Gatherer::Gatherer;

  void gather(std::span<const Examined> answers, EvidenceColumns out) override {
    const graph::Graph& graph = known_.graph;
    std::vector<NeighbourNumbers> found(answers.size(), NeighbourNumbers{});
    std::vector<std::size_t> busy;
    Index busy_edges = 0;
    for (std::size_t a = 0; a < answers.size(); ++a) {
      const Concept answer = answers[a].answer;
      if (answer == named_) continue;
      around_named_.for_each_slot(answer, [&](Slot from_named) {
        add_link(is_forwards(slot_) ? from_named : mirror(from_named), found[a]);
      });
      if (!is_busy(answer)) {
        share_from_answer(answer, found[a]);
        continue;
      }
      busy.push_back(a);
      busy_edges += graph.degree(answer);
    }
    // Both ways find the same. Between two hubs, neither is tried.
    if (!busy.empty() && !graph.is_hub(named_)) {
      if (busy_edges < std::min(most_neighbour_work, edges_of_thirds())) {
        for (const std::size_t a : busy) share_from_answer(answers[a].answer, found[a]);
      } else {
        share_from_named(answers, busy, found);
      }
    }
    for (std::size_t a = 0; a < answers.size(); ++a) out.set(a, all_spread(found[a]));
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
    if (std::exchange(centre_, named_) == named_) return;
    around_named_.centre_on(named_);
    edges_of_thirds_ = -1;
  }

  bool is_busy(Concept concept_id) const {
    return known_.graph.degree(concept_id) > most_unbusy_edges;
  }

  bool opposes(Slot slot) const { return std::ranges::count(known_.rules.oppositions(), slot) > 0; }

  /// Calls `visit(slot, third)` for each of the named concept's neighbours that is not busy.
  template <class Visit>
  void for_each_third(Visit visit) const {
    known_.graph.for_each_run(named_, [&](const graph::Run& run) {
      for (const Concept third : run.ends) {
        if (third != named_ && !is_busy(third)) visit(run.slot, third);
      }
    });
  }

  Index edges_of_thirds() {
    if (edges_of_thirds_ >= 0) return edges_of_thirds_;
    edges_of_thirds_ = 0;
    for_each_third(
        [&](Slot /*slot*/, Concept third) { edges_of_thirds_ += known_.graph.degree(third); });
    return edges_of_thirds_;
  }

  void share_from_answer(Concept answer, NeighbourNumbers& found) const {
    const bool has_busy_end = is_busy(named_) || is_busy(answer);
    known_.graph.for_each_run(answer, [&](const graph::Run& run) {
      for (const Concept third : run.ends) {
        around_named_.for_each_slot(third, [&](Slot from_named) {
          if (third != answer && third != named_ && !(has_busy_end && is_busy(third)))
            add_shared(from_named, run.slot, third, found);
        });
      }
    });
  }

  /// For the answers at the positions `busy`.
  void share_from_named(std::span<const Examined> answers, std::span<const std::size_t> busy,
                        std::span<NeighbourNumbers> found) {
    const graph::Graph& graph = known_.graph;
    for (const std::size_t a : busy) busy_places_.add(answers[a].answer);
    Index work = 0;
    for_each_third([&](Slot from_named, Concept third) {
      if ((work += graph.degree(third)) > most_neighbour_work) return;
      graph.for_each_run(third, [&](const graph::Run& run) {
        for (const Concept end : run.ends) {
          if (const std::uint32_t place = busy_places_.find(end); place != graph::Places::none)
            add_shared(from_named, mirror(run.slot), third, found[busy[place]]);
        }
      });
    });
    busy_places_.clear();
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

  /// A third concept that the named one leads to by one slot, and the answer by another.
  void add_shared(Slot from_named, Slot from_answer, Concept third, NeighbourNumbers& found) const {
    const Slot from_start = is_forwards(slot_) ? from_named : from_answer;
    const Slot from_end = is_forwards(slot_) ? from_answer : from_named;
    const float flow = 1 / std::sqrt(static_cast<float>(known_.graph.degree(third)));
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
  graph::Places busy_places_{known_.graph.concepts()};
  Concept centre_ = no_concept;
  /// -1 until it is needed.
  Index edges_of_thirds_ = -1;
};

}  // namespace

EvidenceKind kinds::neighbours() { return {"neighbours", make_gatherer<NeighbourGatherer>}; }

}  // namespace blendspace::predict
