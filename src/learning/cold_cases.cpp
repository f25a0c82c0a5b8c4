#include <algorithm>
#include <bit>
#include <numeric>

#include "learning/held_out.hpp"

namespace blendspace::learning {
namespace {

/// How much of one sort is drawn: at most this chance for each case, and about so many assertions.
struct Allowance {
  double chance_among(double assertions) const {
    return std::min(most_chance, most_assertions / std::max(assertions, 1.0));
  }

  double most_chance;
  double most_assertions;
};

constexpr Allowance without_source{0.1, 1500};
constexpr Allowance text_alone{0.02, 600};
constexpr Allowance without_slot{0.01, 300};
constexpr Allowance one_by_one{0.1, 1500};
/// A concept that would lose more is no usual case, and would outweigh many.
constexpr std::size_t most_lost_assertions = 30;

class ColdCaseDrawer {
 public:
  ColdCaseDrawer(const Base& base, const predict::Texts* texts, const std::vector<bool>& covered,
                 bool has_validation)
      : base_(base), texts_(texts), covered_(covered), has_validation_(has_validation) {}

  /// Collective.
  std::vector<Triple> draw() {
    base_.comm.agree([&] {
      for (Index own = base_.owners.begin(); own < base_.owners.end(); ++own)
        for_each_stated_edge(own, [&](const graph::Edge& edge) { count(edge); });
    });
    base_.comm.reduce_in_place(of_source_);
    assertions_ = base_.comm.sum(assertions_);
    has_several_sources_ = std::ranges::count(of_source_, 0) + 1 < std::ssize(of_source_);
    base_.comm.agree([&] {
      for (Index own = base_.owners.begin(); own < base_.owners.end(); ++own)
        draw_from(static_cast<Concept>(own));
    });
    return base_.comm.all_gather(drawn_);
  }

 private:
  template <class Visit>
  void for_each_stated_edge(Index from, Visit visit) const {
    graph_.for_each_edge(from, [&](const graph::Edge& edge) {
      if (relation_of(edge.slot) < graph_.codes.stated) visit(edge);
    });
  }

  void count(const graph::Edge& edge) {
    if (!is_forwards(edge.slot) || edge.sources == 0) return;
    ++assertions_;
    ++of_source_.at(std::countr_zero(edge.sources));
  }

  /// Takes the concept's edges for which `is_lost` holds, if they are few enough. With
  /// `must_keep_some`, they must not be all.
  template <class IsLost>
  void take(Concept own, bool must_keep_some, IsLost is_lost) {
    std::vector<Triple> lost;
    bool keeps_some = false;
    for_each_stated_edge(own, [&](const graph::Edge& edge) {
      if (covered_[relation_of(edge.slot)] && is_lost(edge)) {
        lost.push_back(triple_of(own, edge.slot, edge.end));
      } else {
        keeps_some = true;
      }
    });
    if (lost.size() <= most_lost_assertions && (keeps_some || !must_keep_some))
      drawn_.insert(drawn_.end(), lost.begin(), lost.end());
  }

  void draw_from(Concept own) {
    Random random(mix(mix(base_.seed()), own));
    // Each assertion has two concepts that it may go with.
    if (random.uniform() < text_alone.chance_among(2 * assertions_) && texts_ != nullptr &&
        texts_->has(own))
      take(own, false, [](const graph::Edge& /*edge*/) { return true; });
    for (std::size_t s = 0; s < of_source_.size() && has_several_sources_; ++s) {
      if (of_source_[s] > 0 && random.uniform() < without_source.chance_among(of_source_[s]))
        take(own, true,
             [&](const graph::Edge& edge) { return edge.sources == graph::bit_of_source(s); });
    }
    if (has_validation_) return;
    graph_.for_each_stated_run(own, [&](const graph::Run& run) {
      if (run.ends.size() > 1 && random.uniform() < without_slot.chance_among(2 * assertions_))
        take(own, true, [&](const graph::Edge& edge) { return edge.slot == run.slot; });
    });
    if (!has_several_sources_) return;
    for_each_stated_edge(own, [&](const graph::Edge& edge) {
      if (!is_forwards(edge.slot) || edge.sources == 0) return;
      const double of_its_source = of_source_.at(std::countr_zero(edge.sources));
      const double usual = usually_held_out(assertions_) / assertions_;
      if (random.uniform() < one_by_one.chance_among(of_its_source) - usual)
        drawn_.push_back(triple_of(own, edge.slot, edge.end));
    });
  }

  const Base& base_;
  const graph::Graph& graph_ = *base_.session.graph;
  const predict::Texts* texts_;
  const std::vector<bool>& covered_;
  bool has_validation_;
  double assertions_ = 0;
  std::array<double, graph::source_channels> of_source_{};
  bool has_several_sources_ = false;
  std::vector<Triple> drawn_;
};

}  // namespace

std::vector<Triple> draw_cold_cases(const Base& base, const predict::Texts* texts,
                                    const std::vector<bool>& covered, bool has_validation) {
  return ColdCaseDrawer(base, texts, covered, has_validation).draw();
}

}  // namespace blendspace::learning
