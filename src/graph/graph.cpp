#include "graph/graph.hpp"

#include "core/sorted.hpp"

namespace blendspace::graph {
namespace {

namespace paths = model::schema::graph;
constexpr model::Checking later = model::Checking::by_the_reader;

}  // namespace

Graph::Graph(const model::Datasets& stored, RelationCodes relation_codes)
    : codes(relation_codes),
      first_runs_(stored, paths::first_runs, later),
      slots_(stored, paths::slots, later),
      first_edges_(stored, paths::first_edges, later),
      ends_(stored, paths::ends, later),
      weights_(stored, paths::weights, later),
      strengths_(stored, paths::strengths, later),
      sources_(stored, paths::sources, later),
      degrees_(stored, paths::degrees, later),
      source_shares_(stored, paths::source_shares, later),
      is_checked_(std::make_unique<std::atomic<bool>[]>(degrees_.size() / stretch + 1)),
      has_degrees_(std::make_unique<std::atomic<bool>[]>(degrees_.size() / stretch + 1)) {
  if (first_runs_.size() != degrees_.size() + 1 || first_edges_.size() != slots_.size() + 1)
    stored.file().fail_damaged(paths::group);
}

Graph Graph::with(const Extension& extension) const {
  Graph extended = *this;
  extended.extension_ = &extension;
  return extended;
}

Run Graph::extended_run(Index number) const {
  const Arrays& arrays = extension_->arrays;
  const Index own = number - stored_runs();
  const std::uint64_t first = arrays.first_edges[own];
  return {arrays.slots[own],
          number,
          edges() + static_cast<Index>(first),
          {arrays.ends.data() + first, arrays.first_edges[own + 1] - first}};
}

const float* Graph::weights_of(const Run& run) const {
  if (run.first_edge >= edges()) return &extension_->arrays.weights[run.first_edge - edges()];
  return weights_.checked(run.first_edge, run.first_edge + std::ssize(run.ends)).data();
}

SourceShares Graph::source_shares(Concept concept_id) const {
  const Index place = extended_place(concept_id);
  if (place < 0) return source_shares_.checked(concept_id, Index{concept_id} + 1).front();
  SourceShares shares{};
  std::copy_n(&extension_->arrays.source_shares[place * shares.size()], shares.size(),
              shares.begin());
  return shares;
}

void Graph::check(Index stretch_number) const {
  const Index first = stretch_number * stretch;
  const Index end = std::min<Index>(stored_concepts(), first + stretch);
  first_runs_.check(first, end + 1);
  const auto first_run = static_cast<Index>(first_runs_[first]);
  const auto end_run = static_cast<Index>(first_runs_[end]);
  slots_.check(first_run, end_run);
  first_edges_.check(first_run, end_run + 1);
  const auto first_edge = static_cast<Index>(first_edges_[first_run]);
  const auto end_edge = static_cast<Index>(first_edges_[end_run]);
  ends_.check(first_edge, end_edge);
  strengths_.check(first_edge, end_edge);
  sources_.check(first_edge, end_edge);
  // Two threads may check one stretch, which does no harm.
  is_checked_[stretch_number].store(true, std::memory_order_release);
}

void Graph::check_degrees(Index stretch_number) const {
  const Index first = stretch_number * stretch;
  degrees_.check(first, std::min<Index>(stored_concepts(), first + stretch));
  has_degrees_[stretch_number].store(true, std::memory_order_release);
}

Concept Graph::concept_from_edge(Index edge) const {
  return static_cast<Concept>(bisect(
      0, stored_concepts(), [&](Index concept_id) { return edges_before(concept_id) < edge; }));
}

Index Graph::stated_degree(Index concept_id) const {
  const auto [first, end] = runs_of(concept_id);
  if (first == end) return 0;
  const Slot* slots = slots_from(first);
  const Index stated =
      std::lower_bound(slots, slots + (end - first), model::slot_count(codes.stated)) - slots;
  const std::uint64_t* first_edges = first < stored_runs()
                                         ? first_edges_.data() + first
                                         : &extension_->arrays.first_edges[first - stored_runs()];
  return static_cast<Index>(first_edges[stated] - first_edges[0]);
}

model::Finding Graph::finding(Triple triple) const {
  // Pruning may have left only one of its two edges.
  const auto has_either = [&](Relation relation) {
    return run(triple.start, forwards(relation)).has(triple.end) ||
           run(triple.end, backwards(relation)).has(triple.start);
  };
  if (has_either(triple.relation)) return model::Finding::asserted;
  return has_either(codes.denial_of(triple.relation)) ? model::Finding::denied
                                                      : model::Finding::unknown;
}

}  // namespace blendspace::graph
