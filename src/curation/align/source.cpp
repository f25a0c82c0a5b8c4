#include "curation/align/source.hpp"

#include <cmath>
#include <map>

namespace blendspace::curation {

AlignedSource::AlignedSource(parallel::Comm comm, const query::Session& session, int its_source)
    : source(its_source),
      session_(session),
      table_(session.space.table(model::Kind::concept_label, source)),
      items_(table_.items()) {
  if (!session.model.description.sources[source].apart)
    comm.agree([&] {
      own_graph_.emplace(session.statements.lay_out_graph(source).into_datasets(),
                         graph::codes_of(session.model));
    });
  comm.agree([&] {
    graph_ = own_graph_ ? &*own_graph_ : &*session.graph;
    degrees_ = graph::zeroed_numbers(graph_->concepts());
  });
  const Index count = std::ssize(items_);
  const auto blocks = parallel::Partition::even(comm, (count + block_size - 1) / block_size);
  owners =
      parallel::Partition::from_local_size(comm, std::min(count, blocks.end() * block_size) -
                                                     std::min(count, blocks.begin() * block_size));
  comm.agree([&] { read_edges(); });
  halo_ = std::make_unique<parallel::Halo>(comm, owners, neighbours);
}

void AlignedSource::read_edges() {
  for (Index place = owners.begin(); place < owners.end(); ++place) {
    for_each_assertion(item(place), [&](Slot /*slot*/, Item other) {
      if (place_of(other) >= 0) neighbours.push_back(place_of(other));
    });
  }
  std::ranges::sort(neighbours);
  erase_repeats(neighbours);

  const auto inverse_root = [](auto count) {
    return 1 / std::sqrt(std::max(1.0F, static_cast<float>(count)));
  };
  for (Index place = owners.begin(); place < owners.end(); ++place) {
    std::map<Item, float> repeats;
    for_each_assertion(item(place), [&](Slot /*slot*/, Item other) { ++repeats[other]; });
    for_each_assertion(item(place), [&](Slot slot, Item other) {
      if (place_of(other) < 0) return;
      const auto neighbour = static_cast<LocalIndex>(
          std::ranges::lower_bound(neighbours, place_of(other)) - neighbours.begin());
      owned_edges_.push_back({slot, neighbour, 1 / repeats[other], inverse_root(degree(other)),
                              inverse_root(graph().run(other, mirror(slot)).ends.size())});
    });
    first_edges_.push_back(owned_edges_.size());
  }
}

std::string AlignedSource::name(Index place) const {
  const model::SourceSummary& summary = session_.model.description.sources[source];
  return session_.model.label(item(place)).substr(summary.apart ? summary.name.size() + 1 : 0);
}

}  // namespace blendspace::curation
