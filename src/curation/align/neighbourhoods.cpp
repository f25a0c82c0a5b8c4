#include "curation/align/neighbourhoods.hpp"

#include <algorithm>
#include <cmath>

namespace blendspace::curation {
namespace {

/// An assertion that more concepts have puts none of them forward, though it counts once they are
/// examined.
constexpr std::size_t widest_nominating_run = 100;
constexpr float least_nominating_chance = 0.1F;
/// A shared neighbour counts this much even if the two relations have never been seen to
/// correspond.
constexpr float unknown_fit = 0.2F;
/// Added to the sizes that an overlap is divided by, so that one faint match does not make it 1.
constexpr float plain_damping = 0.5F;
constexpr float rare_damping = 0.05F;

}  // namespace

void Scout::turn_to(Index place) {
  ties_ = left_.ties(place);
  matched_ = {};
  slot_count_ = 0;
  carried_.clear();
  // Clearing would take as long as the largest concept so far had made them.
  first_carried_ = {};
  slot_fits_ = {};
  for (std::size_t t = 0; t < ties_.size(); ++t) {
    const Side::Tie& tie = ties_[t];
    float whole = 0;
    for (const Belief& belief : near_[tie.neighbour]) {
      if (belief.chance > 0) carried_.push_back({right_.item(belief.right), t, belief.chance});
      whole += belief.chance;
    }
    matched_.plain += std::min(1.0F, whole) * tie.share;
    matched_.rare += std::min(1.0F, whole) * tie.share * tie.rarity;
    if (t > 0 && ties_[t - 1].slot == tie.slot) continue;
    ++slot_count_;
    for (const auto& [slot, fit] : counterparts_.of(tie.slot))
      slot_fits_[slot] = std::max(slot_fits_[slot], fit);
  }
  std::ranges::stable_sort(carried_, {}, &Carried::other);
  for (std::size_t c = 0; c < carried_.size(); ++c)
    first_carried_.try_emplace(carried_[c].other, c);
}

std::vector<Scored> Scout::nominate(Index count, const std::function<bool(Index)>& is_free) {
  votes_ = query::ItemMap<float>(4 * widest_nominating_run);
  for (const auto& [other, tie, chance] : carried_) {
    if (chance < least_nominating_chance) continue;
    for (std::span<const query::Edge> edges = right_.graph().edges(other); !edges.empty();) {
      const model::Slot slot = edges.front().slot;
      const std::size_t size =
          std::ranges::upper_bound(edges, slot, {}, &query::Edge::slot) - edges.begin();
      const float fit = unknown_fit + counterparts_.fit(ties_[tie].slot, model::mirror(slot));
      for (const query::Edge& edge : edges.first(size <= widest_nominating_run ? size : 0))
        votes_[edge.other] +=
            chance * fit * ties_[tie].share / std::sqrt(std::sqrt(static_cast<float>(size)));
      edges = edges.subspan(size);
    }
  }
  Best best(count);
  for (const auto& [item, vote] : votes_) {
    // A hub shares something with everything.
    const double score =
        best.admits(vote)
            ? vote / std::sqrt(std::max(1.0, static_cast<double>(right_.graph().edge_count(item)) /
                                                 static_cast<double>(ties_.size())))
            : 0;
    if (const Index place = score > 0 && best.admits(score) ? right_.place_of(item) : -1;
        place >= 0 && is_free(place))
      best.offer(place, score);
  }
  return best.take();
}

void Scout::examine(Index right_place, Matched of_right, Clues& clues) {
  const std::span<const query::Edge> edges = right_.graph().edges(right_.item(right_place));
  hits_.clear();
  float slots = 0;
  float slot_fit = 0;
  for (std::size_t e = 0; e < edges.size(); ++e) {
    const query::Edge& edge = edges[e];
    if (e == 0 || edges[e - 1].slot != edge.slot) {
      ++slots;
      if (const auto found = slot_fits_.find(edge.slot); found != slot_fits_.end())
        slot_fit += found->second;
    }
    const auto first = first_carried_.find(edge.other);
    if (first == first_carried_.end() || edge.weight <= 0) continue;
    for (std::size_t c = first->second; c < carried_.size() && carried_[c].other == edge.other; ++c)
      hits_.emplace_back(c, counterparts_.fit(ties_[carried_[c].tie].slot, edge.slot));
  }

  std::ranges::sort(hits_, std::greater());
  Matched shared;
  float alike = 0;
  float exclusive = 0;
  float sole = 0;
  for (std::size_t h = 0; h < hits_.size(); ++h) {
    const auto [c, fit] = hits_[h];
    if (h > 0 && hits_[h - 1].first == c) continue;
    const Side::Tie& tie = ties_[carried_[c].tie];
    const float chance = carried_[c].chance;
    shared.plain += chance * tie.share;
    shared.rare += chance * tie.share * tie.rarity;
    alike += chance * fit;
    exclusive += chance * fit * tie.exclusiveness;
    sole += chance * fit * tie.exclusiveness * tie.exclusiveness;
  }

  const auto left_degree = static_cast<float>(ties_.size());
  const auto right_degree = static_cast<float>(edges.size());
  clues.overlap =
      shared.plain / std::sqrt((matched_.plain + plain_damping) * (of_right.plain + plain_damping));
  clues.rare_overlap =
      shared.rare / std::sqrt((matched_.rare + rare_damping) * (of_right.rare + rare_damping));
  clues.rare_overlap_root = std::sqrt(clues.rare_overlap);
  clues.shared = std::log1p(shared.plain);
  clues.alike = std::log1p(alike);
  clues.exclusive = std::log1p(exclusive);
  clues.sole = std::log1p(sole);
  clues.left_alone = std::log1p(std::max(0.0F, matched_.plain - shared.plain));
  clues.right_alone = std::log1p(std::max(0.0F, of_right.plain - shared.plain));
  clues.relations = slot_fit / std::max({1.0F, slots, slot_count_});
  clues.degree_gap = std::abs(std::log1p(left_degree) - std::log1p(right_degree));
  clues.right_degree = std::log1p(right_degree);
}

}  // namespace blendspace::curation
