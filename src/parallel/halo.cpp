#include "parallel/halo.hpp"

#include <algorithm>

#include "core/sorted.hpp"

namespace blendspace::parallel {

Halo::Halo(Comm comm, const Partition& owners, std::span<const Index> wanted)
    : wanted_count_(wanted.size()) {
  const Nodes& nodes = Nodes::of(comm);
  const auto among_owned = [&](const Buffer<Index>& rows) {
    Buffer<LocalIndex> places(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i)
      places[i] = static_cast<LocalIndex>(rows[i] - owners.begin());
    return places;
  };
  Buffer<Scatter::WantedRow> near;
  Buffer<Scatter::WantedRow> relayed;
  near.reserve(wanted.size());
  int owner = 0;
  for (LocalIndex place = 0; place < wanted.size(); ++place) {
    const Index row = wanted[place];
    if (row < owners.begin(owner) || row >= owners.end(owner)) owner = owners.owner(row);
    if (nodes.is_here(owner)) {
      near.push_back({owner, place, row});
    } else {
      relayed.push_back({nodes.aggregator_for(owner), place, row});
    }
  }
  near_.emplace(comm, near, true, among_owned);
  if (nodes.count() == 1) return;

  Buffer<Index> distinct;
  relay_.emplace(comm, relayed, true, [&](const Buffer<Index>& rows) {
    distinct = rows;
    std::ranges::sort(distinct);
    erase_repeats(distinct);
    Buffer<LocalIndex> places(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i)
      places[i] = std::lower_bound(distinct.begin(), distinct.end(), rows[i]) - distinct.begin();
    return places;
  });
  aggregated_ = distinct.size();
  Buffer<Scatter::WantedRow> far(aggregated_);
  for (LocalIndex place = 0; place < aggregated_; ++place)
    far[place] = {owners.owner(distinct[place]), place, distinct[place]};
  far_.emplace(comm, far, false, among_owned);
}

StringTable Halo::fetch(const StringTable& owned) const {
  const StringTable near = near_->fetch(owned);
  // An aggregator's rows ascend, and so arrive in their order.
  const StringTable relayed = far_ ? relay_->fetch(far_->fetch(owned)) : StringTable();
  std::vector<std::string_view> placed(wanted_count_);
  for (std::size_t i = 0; i < near.size(); ++i) placed[near_->places()[i]] = near[i];
  for (std::size_t i = 0; i < relayed.size(); ++i) placed[relay_->places()[i]] = relayed[i];
  StringTable wanted;
  for (const std::string_view text : placed) wanted.push_back(text);
  return wanted;
}

void Halo::renumber_owned(std::span<const LocalIndex> places) {
  near_->renumber_held(places);
  if (far_) far_->renumber_held(places);
}

}  // namespace blendspace::parallel
