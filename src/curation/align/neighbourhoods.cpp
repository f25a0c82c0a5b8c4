#include "curation/align/neighbourhoods.hpp"

#include <cmath>

#include "core/fast_math.hpp"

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

/// Of 1 + a sum, which rounding may have left below 0.
float log_of_more(float sum) { return sum > 0 ? simd::log(1 + sum) : 0; }

}  // namespace

void NeighbourhoodComparer::set_left(Index place) {
  owned_edges_ = left_.owned_edges(place);
  covered_ = {};
  slot_count_ = 0;
  mapped_.clear();
  others_.clear();
  first_mapped_.clear();
  for (const Slot slot : fitting_slots_) slot_fits_[slot] = 0;
  fitting_slots_.clear();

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
    for (const auto& [slot, fit] : relations_.of(owned.slot)) {
      slot_fits_[slot] = std::max(slot_fits_[slot], fit);
      fitting_slots_.push_back(slot);
    }
  }
  std::ranges::sort(mapped_, {},
                    [](const MappedEdge& each) { return std::pair(each.other, each.left_edge); });
  for (std::size_t c = 0; c < mapped_.size(); ++c) {
    if (others_.add(static_cast<Concept>(mapped_[c].other)) == first_mapped_.size())
      first_mapped_.push_back(c);
  }
}

std::vector<Scored> NeighbourhoodComparer::propose(Index count,
                                                   const std::function<bool(Index)>& is_free) {
  for (const auto& near : mapped_) {
    if (near.chance < least_proposing_chance) continue;
    const AlignedSource::OwnedEdge& owned = owned_edges_[near.left_edge];
    right_.graph().for_each_stated_run(near.other, [&](const graph::Run& run) {
      if (run.ends.size() > widest_proposing_run) return;
      const float fit = unknown_fit + relations_.fit(owned.slot, mirror(run.slot));
      const float vote = near.chance * fit * owned.share /
                         std::sqrt(std::sqrt(static_cast<float>(run.ends.size())));
      for (const Concept end : run.ends) votes_.add(end, vote);
    });
  }
  Best best(count);
  votes_.drain([&](Concept item, float vote) {
    // A hub shares something with everything.
    const double score =
        best.admits(vote)
            ? vote / std::sqrt(std::max(1.0, static_cast<double>(right_.degree(item)) /
                                                 static_cast<double>(owned_edges_.size())))
            : 0;
    if (const Index place = score > 0 && best.admits(score) ? right_.place_of(item) : -1;
        place >= 0 && is_free(place))
      best.offer(place, score);
  });
  return best.take();
}

void NeighbourhoodComparer::set_features(Index right_place, MatchFeatures& features) {
  const Item right_item = right_.item(right_place);
  hits_.clear();
  float slots = 0;
  float slot_fit = 0;
  right_.graph().for_each_stated_run(right_item, [&](const graph::Run& run) {
    ++slots;
    slot_fit += slot_fits_[run.slot];
    const auto hit = [&](std::size_t place) {
      for (std::size_t c = first_mapped_[place];
           c < mapped_.size() && mapped_[c].other == others_.met()[place]; ++c)
        hits_.emplace_back(c, relations_.fit(owned_edges_[mapped_[c].left_edge].slot, run.slot));
    };
    // A hub's edges are not gone through for the sake of a few.
    constexpr std::size_t steps_of_search = 8;
    if (run.ends.size() > steps_of_search * first_mapped_.size()) {
      for (std::size_t place = 0; place < first_mapped_.size(); ++place) {
        if (run.has(others_.met()[place])) hit(place);
      }
      return;
    }
    for (const Concept end : run.ends) {
      if (const std::uint32_t place = others_.find(end); place != graph::Places::none) hit(place);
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
  const auto right_degree = static_cast<float>(right_.degree(right_item));
  features.overlap = shared.plain / std::sqrt(covered_.plain + plain_damping);
  features.rare_overlap = shared.rare / std::sqrt(covered_.rare + rare_damping);
  features.shared = log_of_more(shared.plain);
  features.alike = log_of_more(alike);
  features.exclusive = log_of_more(exclusive);
  features.sole = log_of_more(sole);
  features.left_only = log_of_more(covered_.plain - shared.plain);
  features.right_only = -shared.plain;
  features.relations = slot_fit / std::max({1.0F, slots, slot_count_});
  features.right_degree = log_of_more(right_degree);
  features.degree_gap = std::abs(log_of_more(left_degree) - features.right_degree);
}

void NeighbourhoodComparer::finish_features(Coverage of_right, MatchFeatures& features) {
  features.overlap /= std::sqrt(of_right.plain + plain_damping);
  features.rare_overlap /= std::sqrt(of_right.rare + rare_damping);
  features.rare_overlap_root = std::sqrt(features.rare_overlap);
  features.right_only = log_of_more(of_right.plain + features.right_only);
}

}  // namespace blendspace::curation
