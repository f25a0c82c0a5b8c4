#include "curation/align/neighbourhoods.hpp"

#include <cmath>

namespace blendspace::curation {
namespace {

/// An assertion that more concepts have proposes none of them, though it counts in their features.
constexpr std::size_t widest_proposing_run = 100;
constexpr float least_proposing_chance = 0.1F;
/// A shared neighbour counts this much even if the two relations have never been seen to
/// correspond.
constexpr float unknown_fit = 0.2F;
/// Added to the sizes that an overlap is divided by, so that one faint match does not make it 1.
constexpr float plain_damping = 0.5F;
constexpr float rare_damping = 0.05F;

}  // namespace

void NeighbourhoodComparer::set_left(Index place) {
  owned_edges_ = left_.owned_edges(place);
  covered_ = {};
  slot_count_ = 0;
  mapped_.clear();
  // Clearing would take as long as the largest concept so far had made them.
  first_mapped_ = {};
  slot_fits_ = {};
  for (std::size_t t = 0; t < owned_edges_.size(); ++t) {
    const AlignedSource::OwnedEdge& owned = owned_edges_[t];
    float whole = 0;
    for (const Belief& belief : near_[owned.neighbour]) {
      if (belief.chance > 0) mapped_.push_back({right_.item(belief.right), t, belief.chance});
      whole += belief.chance;
    }
    covered_.plain += std::min(1.0F, whole) * owned.share;
    covered_.rare += std::min(1.0F, whole) * owned.share * owned.rarity;
    if (t > 0 && owned_edges_[t - 1].slot == owned.slot) continue;
    ++slot_count_;
    for (const auto& [slot, fit] : relations_.of(owned.slot))
      slot_fits_[slot] = std::max(slot_fits_[slot], fit);
  }
  std::ranges::stable_sort(mapped_, {}, &MappedEdge::other);
  for (std::size_t c = 0; c < mapped_.size(); ++c) first_mapped_.try_emplace(mapped_[c].other, c);
}

std::vector<Scored> NeighbourhoodComparer::propose(Index count,
                                                   const std::function<bool(Index)>& is_free) {
  votes_ = query::ItemMap<float>(4 * widest_proposing_run);
  for (const auto& near : mapped_) {
    if (near.chance < least_proposing_chance) continue;
    const AlignedSource::OwnedEdge& owned = owned_edges_[near.left_edge];
    right_.graph().for_each_stated_run(near.other, [&](const graph::Run& run) {
      if (run.ends.size() > widest_proposing_run) return;
      const float fit = unknown_fit + relations_.fit(owned.slot, mirror(run.slot));
      for (const Item end : run.ends)
        votes_[end] += near.chance * fit * owned.share /
                       std::sqrt(std::sqrt(static_cast<float>(run.ends.size())));
    });
  }
  Best best(count);
  for (const auto& [item, vote] : votes_) {
    // A hub shares something with everything.
    const double score =
        best.admits(vote)
            ? vote /
                  std::sqrt(std::max(1.0, static_cast<double>(right_.graph().stated_degree(item)) /
                                              static_cast<double>(owned_edges_.size())))
            : 0;
    if (const Index place = score > 0 && best.admits(score) ? right_.place_of(item) : -1;
        place >= 0 && is_free(place))
      best.offer(place, score);
  }
  return best.take();
}

void NeighbourhoodComparer::set_features(Index right_place, Coverage of_right,
                                         MatchFeatures& features) {
  const Item right_item = right_.item(right_place);
  hits_.clear();
  float slots = 0;
  float slot_fit = 0;
  right_.graph().for_each_stated_run(right_item, [&](const graph::Run& run) {
    ++slots;
    if (const auto found = slot_fits_.find(run.slot); found != slot_fits_.end())
      slot_fit += found->second;
    for (const Item end : run.ends) {
      const auto first = first_mapped_.find(end);
      if (first == first_mapped_.end()) continue;
      for (std::size_t c = first->second; c < mapped_.size() && mapped_[c].other == end; ++c)
        hits_.emplace_back(c, relations_.fit(owned_edges_[mapped_[c].left_edge].slot, run.slot));
    }
  });

  std::ranges::sort(hits_, std::greater());
  Coverage shared;
  float alike = 0;
  float exclusive = 0;
  float sole = 0;
  for (std::size_t h = 0; h < hits_.size(); ++h) {
    const auto [c, fit] = hits_[h];
    if (h > 0 && hits_[h - 1].first == c) continue;
    const AlignedSource::OwnedEdge& owned = owned_edges_[mapped_[c].left_edge];
    const float chance = mapped_[c].chance;
    shared.plain += chance * owned.share;
    shared.rare += chance * owned.share * owned.rarity;
    alike += chance * fit;
    exclusive += chance * fit * owned.exclusiveness;
    sole += chance * fit * owned.exclusiveness * owned.exclusiveness;
  }

  const auto left_degree = static_cast<float>(owned_edges_.size());
  const auto right_degree = static_cast<float>(right_.graph().stated_degree(right_item));
  features.overlap =
      shared.plain / std::sqrt((covered_.plain + plain_damping) * (of_right.plain + plain_damping));
  features.rare_overlap =
      shared.rare / std::sqrt((covered_.rare + rare_damping) * (of_right.rare + rare_damping));
  features.rare_overlap_root = std::sqrt(features.rare_overlap);
  features.shared = std::log1p(shared.plain);
  features.alike = std::log1p(alike);
  features.exclusive = std::log1p(exclusive);
  features.sole = std::log1p(sole);
  features.left_only = std::log1p(std::max(0.0F, covered_.plain - shared.plain));
  features.right_only = std::log1p(std::max(0.0F, of_right.plain - shared.plain));
  features.relations = slot_fit / std::max({1.0F, slots, slot_count_});
  features.degree_gap = std::abs(std::log1p(left_degree) - std::log1p(right_degree));
  features.right_degree = std::log1p(right_degree);
}

}  // namespace blendspace::curation
