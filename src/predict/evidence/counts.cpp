#include <algorithm>
#include <map>
#include <optional>

#include "predict/evidence/kind.hpp"

namespace blendspace::predict {
namespace {

/// What can be said before the two concepts are looked at together.
struct CountNumbers {
  struct OfEnd {
    /// How many assertions of this relation the concept has on this side, and whether none.
    float answers;
    float is_first;
    float denials;
    /// How many it has on the other side.
    float reverse_answers;
    float stated_degree;
    float degree;
    /// How usual the relation is for concepts with its other relations.
    float best_hint;
    float mean_hint;
    /// The mean number of answers for concepts that have any.
    float usual_answers;
    std::array<float, graph::source_channels> source_shares;
  };
  std::array<OfEnd, 2> ends;
  float relation_size;
  float is_loop;
};
static_assert(width_of<CountNumbers> == widths::counts);

class CountGatherer final : public Gatherer {
 public:
  using Gatherer::Gatherer;

  void nominate(const Question& question, Shortlist& shortlist) override {
    constexpr Index busiest_stride = 3;
    for (const std::span<const std::uint64_t> busiest :
         {std::span<const std::uint64_t>(known_.rules.profile(mirror(slot_)).busiest),
          busiest_new(mirror(slot_))}) {
      Index position = 0;
      for (const std::uint64_t answer : busiest) {
        if (position >= question.wanted || answer == no_concept) break;
        if (!question.allows(static_cast<Concept>(answer))) continue;
        shortlist.add(static_cast<Concept>(answer), position);
        position += busiest_stride;
      }
    }
    // No other kind would find what is asserted already, or the named concept itself.
    constexpr Index looked_at_per_wanted = 20;
    const std::span<const Concept> asserted = known_.graph.run(named_, slot_).ends;
    const Index looked_at = std::min(std::ssize(asserted), looked_at_per_wanted * question.wanted);
    for (Index i = 0, taken = 0; i < looked_at && taken < question.wanted; ++i) {
      if (question.allows(asserted[i])) shortlist.add(asserted[i], taken++);
    }
    if (question.allows(named_)) shortlist.add(named_, 0);
  }

  void gather(std::span<const Examined> answers, EvidenceColumns out) override {
    const float relation_size = log_count(known_.rules.profile(slot_).edges);
    // Of the named concept, for an answer that is new and for one that is known.
    std::array<std::optional<CountNumbers::OfEnd>, 2> of_named;
    const std::size_t here = named_side();
    for (std::size_t a = 0; a < answers.size(); ++a) {
      const auto& [answer, ends, own] = answers[a];
      CountNumbers found{.relation_size = relation_size, .is_loop = answer == named_ ? 1.0F : 0.0F};
      std::optional<CountNumbers::OfEnd>& named = of_named[own];
      if (!named) named = count(ends[here], own);
      found.ends[here] = *named;
      found.ends[1 - here] = count(ends[1 - here], own);
      out.set(a, found);
    }
  }

 private:
  /// Of the concepts that a question has brought, those that have the most of a slot.
  std::span<const std::uint64_t> busiest_new(Slot slot) {
    const graph::Graph& graph = known_.graph;
    if (graph.concepts() == graph.stored_concepts()) return {};
    const auto [kept, is_new] = busiest_new_.try_emplace(slot);
    if (!is_new) return kept->second;
    Best best(std::ssize(Profile().busiest));
    for (Concept each = graph.stored_concepts(); each < graph.concepts(); ++each) {
      if (const std::size_t edges = graph.run(each, slot).ends.size(); edges > 0)
        best.offer(each, static_cast<double>(edges));
    }
    std::ranges::transform(best.take(), std::back_inserter(kept->second), &Scored::item);
    return kept->second;
  }

  CountNumbers::OfEnd count(const TripleEnd& here, Index own) const {
    const graph::Graph& graph = known_.graph;
    const Profile& profile = known_.rules.profile(here.run.slot);
    const Index answers = std::ssize(here.run.ends) - own;
    CountNumbers::OfEnd found{
        .answers = log_count(answers),
        .is_first = answers == 0 ? 1.0F : 0.0F,
        .denials = log_count(here.denied.ends.size()),
        .reverse_answers = log_count(graph.run(here.concept_id, mirror(here.run.slot)).ends.size()),
        .stated_degree = log_count(graph.stated_degree(here.concept_id) - own),
        .degree = log_count(graph.degree(here.concept_id) - own),
        .usual_answers =
            log_count(static_cast<float>(profile.edges) / static_cast<float>(profile.holders + 1))};
    add_hints(here, profile, found);
    const graph::SourceShares shares = graph.source_shares(here.concept_id);
    for (std::size_t s = 0; s < shares.size(); ++s)
      found.source_shares[s] = static_cast<float>(shares[s]) / 255;
    return found;
  }

  /// The hints and the concept's runs both ascend by slot, so one pass matches them.
  void add_hints(const TripleEnd& here, const Profile& profile, CountNumbers::OfEnd& found) const {
    const graph::Graph& graph = known_.graph;
    const auto [first, end] = graph.runs_of(here.concept_id);
    Index run = first;
    for (const Profile::Hint& hint : profile.hints) {
      while (run < end && graph.slot_at(run) < hint.slot) ++run;
      if (run == end) break;
      if (graph.slot_at(run) != hint.slot) continue;
      const float share =
          static_cast<float>(hint.both) / (static_cast<float>(hint.holders) + assumed_failures);
      found.best_hint = std::max(found.best_hint, share);
      found.mean_hint += share;
    }
    const Index other_runs = end - first - (here.run.number < 0 ? 0 : 1);
    found.best_hint = spread(found.best_hint);
    found.mean_hint = spread(found.mean_hint / static_cast<float>(std::max<Index>(other_runs, 1)));
  }

  std::map<Slot, std::vector<std::uint64_t>> busiest_new_;
};

}  // namespace

EvidenceKind kinds::counts() {
  constexpr CountNumbers::OfEnd of_end{.answers = 0.35F};
  return {.name = "counts",
          .make = make_gatherer<CountGatherer>,
          .fixed_weights = floats_of(CountNumbers{{of_end, of_end}}),
          .context = widths::counts};
}

}  // namespace blendspace::predict
