#include "query/space/neighbourhoods.hpp"

#include <tsl/robin_map.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <set>

#include "core/sorted.hpp"

namespace blendspace::query {
namespace {

/// Sharing a neighbour that has more neighbours than this says next to nothing, and would cost the
/// most to follow.
constexpr float most_shared = 20'000;
/// A concept with this many neighbours is as well known as any, so that hubs gain no more.
constexpr float well_known = 20;
/// So that a concept whose only source has a tiny weight still has a score.
constexpr float least_known = 0.25F;
constexpr double most_overlap_work = 1'000'000;

}  // namespace

float weight_of_count(float count) {
  return std::sqrt(std::log1p(std::clamp(count, least_known, well_known)) / std::log1p(well_known));
}

Neighbourhoods::Neighbourhoods(const model::StoredModel& opened, const graph::OpenGraph& graph)
    : model_(opened),
      graph_(graph),
      is_slim_(opened.file.has(model::schema::neighbours)),
      slim_starts_(opened.file, model::schema::first_neighbours),
      slim_rows_(opened.file, model::schema::neighbour_rows),
      slim_values_(opened.file, model::schema::neighbour_values),
      slim_opposites_(opened.file, model::schema::opposites),
      slim_counts_(opened.file, model::schema::neighbour_counts) {
  for (std::uint32_t r = 0; r < opened.relations.size(); ++r) {
    const model::Slot slot = model::feature_slot(r, model::Side::start);
    if (opened.recipe.learning.joins_opposites(opened.relations[r]))
      opposing_slots_.insert(opposing_slots_.end(), {slot, model::mirror(slot)});
  }
  if (!opened.has_cells || opened.is_transposed()) return;
  for (const model::StoredBlock& block : opened.blocks) {
    if (block.summary.role == model::BlockRole::neighbours && block.summary.weight > 0)
      blocks_.push_back(&block);
  }
}

Index Neighbourhoods::place_in(const model::StoredBlock& block, Item item) const {
  if (block.row_scales[item] == 0) return -1;
  const auto row_at = [&](Index place) { return model_.named_rows[block.columns[place]]; };
  const Index place = bisect(0, block.columns.size(), [&](Index at) { return row_at(at) < item; });
  return place < block.columns.size() && row_at(place) == item ? place : -1;
}

std::vector<Scored> Neighbourhoods::of(Item item) const {
  std::vector<Scored> cells;
  if (!model_.is_row(item)) return cells;
  if (is_slim_) {
    for (Index i = slim_starts_[item], end = slim_starts_[item + 1]; i < end; ++i)
      cells.push_back({slim_rows_[i], slim_values_[i]});
    return cells;
  }
  for (const model::StoredBlock* block : blocks_) {
    const Index place = place_in(*block, item);
    if (place < 0) continue;
    const auto earlier = std::ssize(cells);
    for (Index i = block->starts[place], end = block->starts[place + 1]; i < end; ++i)
      cells.push_back({block->rows[i], block->weighted(block->rows[i], place, block->values[i])});
    std::ranges::inplace_merge(cells, cells.begin() + earlier, {}, &Scored::item);
  }
  std::vector<Scored> summed;
  summed.reserve(cells.size());
  for (const auto& [row, value] : cells) {
    if (summed.empty() || summed.back().item != row) summed.push_back({row, 0});
    // In float32, as a slim copy has them.
    summed.back().score = static_cast<float>(summed.back().score + value);
  }
  return summed;
}

std::vector<Item> Neighbourhoods::opposites(Item item) const {
  std::set<Item> found;
  if (is_slim_) {
    const Index count = slim_opposites_.size();
    for (Index i = bisect(0, count, [&](Index at) { return slim_opposites_.row(at)[0] < item; });
         i < count && slim_opposites_.row(i)[0] == item; ++i)
      found.insert(slim_opposites_.row(i)[1]);
  }
  for (const model::Slot slot : opposing_slots_) {
    for (const Concept opposite : graph_->run(item, slot).ends) found.insert(opposite);
  }
  return {found.begin(), found.end()};
}

double Neighbourhoods::share_of(const recipe::Source& source) const {
  return source.weight /
         std::ranges::max_element(model_.recipe.sources, {}, &recipe::Source::weight)->weight;
}

float Neighbourhoods::count_of(Item item) const {
  if (is_slim_) return slim_counts_[item];
  // The cells of a source without neighbour columns can only be counted for all rows at once.
  if (std::ranges::count(model_.recipe.sources, 0, &recipe::Source::neighbours) > 0)
    return counts()[item];
  float count = 0;
  for (const model::StoredBlock* block : blocks_) {
    const Index place = place_in(*block, item);
    const Index others = place < 0 ? 0 : block->starts[place + 1] - block->starts[place] - 1;
    count += static_cast<float>(share_of(model_.recipe.owner_of(block->summary.name)) *
                                static_cast<double>(std::max<Index>(others, 0)));
  }
  return count;
}

float Neighbourhoods::degree_weight(Item item) const { return weight_of_count(count_of(item)); }

std::span<const float> Neighbourhoods::counts() const {
  return counts_.get([&] {
    if (is_slim_) return model_.file.whole<float>(model::schema::neighbour_counts);
    const std::vector<recipe::Source>& sources = model_.recipe.sources;

    Vector all(model_.description.rows, 0.0F);
    for (const model::StoredBlock* block : blocks_) {
      const double share = share_of(model_.recipe.owner_of(block->summary.name));
      model::Cursor<Index> named_rows(model_.named_rows.pages().dataset());
      for (Index place = 0; place < block->columns.size(); ++place) {
        const Index others = block->starts[place + 1] - block->starts[place] - 1;
        if (const Index row = *named_rows.row(block->columns[place]); row >= 0)
          all.at(row) +=
              static_cast<float>(share * static_cast<double>(std::max<Index>(others, 0)));
      }
    }
    for (std::size_t s = 0; s < sources.size(); ++s) {
      if (sources[s].neighbours != 0) continue;
      model::Cursor<Index> rows(model_.blocks[s].rows.pages().dataset());
      for (Index i = 0; i < model_.blocks[s].rows.size(); ++i)
        all.at(*rows.row(i)) += static_cast<float>(share_of(sources[s]));
    }
    return all;
  });
}

std::span<const float> Neighbourhoods::degree_weights() const {
  return degree_weights_.get([&] {
    Vector all(counts().size());
    std::ranges::transform(counts(), all.begin(), weight_of_count);

    return all;
  });
}

double Neighbourhoods::norm_of(Item item) const {
  std::atomic<float>& kept = norms_.get(
      [&] { return std::make_unique<std::atomic<float>[]>(model_.description.rows); })[item];
  if (const float known = kept.load(std::memory_order_relaxed); known > 0) return known;
  double squares = 0;
  for (const Scored& cell : of(item)) squares += cell.score * cell.score;
  const auto length = static_cast<float>(std::sqrt(squares));
  kept.store(length, std::memory_order_relaxed);
  return length;
}

std::vector<Scored> Neighbourhoods::overlaps(Item item) const {
  // The columns are a symmetric matrix, so a neighbour's own column lists all who have it.
  tsl::robin_pg_map<Item, double> products;
  struct Shared {
    Scored cell;
    float count;
  };
  std::vector<Shared> rarest_first;
  for_each_spaced(of(item), static_cast<std::size_t>(most_shared), [&](const Scored& cell) {
    rarest_first.push_back({cell, count_of(cell.item)});
  });
  std::ranges::stable_sort(rarest_first, {}, &Shared::count);
  double work = 0;
  for (const auto& [cell, count] : rarest_first) {
    if (count > most_shared || (work += count) > most_overlap_work) break;
    const auto [shared, value] = cell;

    for (const auto& [other, its_value] : of(shared)) products[other] += value * its_value;
  }
  std::vector<Scored> found;
  for (const auto& [other, product] : products) {
    if (const double lengths = product > 0 ? norm_of(item) * norm_of(other) : 0; lengths > 0)
      found.push_back({other, std::min(1.0, product / lengths)});
  }
  std::ranges::sort(found, {}, &Scored::item);
  return found;
}

double Neighbourhoods::overlap(Item a, Item b) const {
  const std::vector<Scored> of_b = of(b);
  double product = 0;
  for (const auto& [shared, value] : of(a)) {
    const auto found = std::ranges::lower_bound(of_b, shared, {}, &Scored::item);
    if (found != of_b.end() && found->item == shared && count_of(shared) <= most_shared)
      product += value * found->score;
  }
  return product > 0 ? std::min(1.0, product / (norm_of(a) * norm_of(b))) : 0;
}

}  // namespace blendspace::query
