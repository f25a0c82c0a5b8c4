#include "blend/indexes.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <numeric>
#include <string_view>
#include <utility>
#include <vector>

#include "model/schema.hpp"
#include "model/testimony.hpp"
#include "parallel/exchange.hpp"
#include "text/labels.hpp"

namespace blendspace::blend {
namespace {

using model::Edge;
using model::Feature;

template <class Row>
void write_structs(parallel::ArraySink& sink, const char* path, Index count,
                   const parallel::ArraySink::Producer& produce) {
  sink.stream(path, Element::uint64, count, sizeof(Row) / sizeof(std::uint64_t), produce);
}

/// Goes through the concepts that this rank owns, in order.
class EdgeLists {
 public:
  EdgeLists(const Blend& blend, const Axes& axes, std::span<const double> weights)
      : blend_(blend), axes_(axes), weights_(weights), next_columns_(weights.size(), 0) {}

  /// Appends the next concept's edges, by slot and then by their other end. False after the last.
  bool append_next(std::vector<Edge>& edges) {
    while (name_ < blend_.owned_count() && axes_.row_of[blend_.first_owned + name_] < 0) ++name_;
    if (name_ == blend_.owned_count()) return false;
    statements_.clear();
    for (std::uint32_t s = 0; s < weights_.size(); ++s) {
      const std::ptrdiff_t middle = std::ssize(statements_);
      append_statements(s);
      std::ranges::inplace_merge(statements_, statements_.begin() + middle, {},
                                 &model::SourceEdge::key);
    }
    model::append_edges(statements_, weights_, edges);
    ++name_;
    return true;
  }

 private:
  void append_statements(std::uint32_t source) {
    const Block& block = blend_.blocks[source];
    std::size_t& j = next_columns_[source];
    for (; j < block.keys.size() && name_of(block.keys[j]) <= name_; ++j) {
      const model::Slot slot = slot_in(block.keys[j]);
      if (name_of(block.keys[j]) < name_ || !model::is_feature(slot)) continue;
      for (std::size_t i = block.starts[j]; i < block.starts[j + 1]; ++i) {
        const auto [asserted, denied] = support_of(blend_, block, j, i);
        statements_.push_back({slot, source, axes_.row_of[block.rows[i]],
                               model::statement_of(block.values[i], std::min(asserted, denied))});
      }
    }
  }

  const Blend& blend_;
  const Axes& axes_;
  std::span<const double> weights_;
  LocalIndex name_ = 0;
  std::vector<std::size_t> next_columns_;
  std::vector<model::SourceEdge> statements_;
};

void save_graph(parallel::ArraySink& sink, const Blend& blend, const Axes& axes,
                std::span<const double> weights) {
  std::vector<Edge> waiting;
  Buffer<std::uint64_t> starts{0};
  for (EdgeLists lists(blend, axes, weights); lists.append_next(waiting); waiting.clear())
    starts.push_back(starts.back() + waiting.size());
  sink.write_offsets(model::schema::first_edges, starts);
  if (model::are_unequal(weights)) sink.write_once(model::schema::edge_source_weights, weights);

  EdgeLists lists(blend, axes, weights);
  write_structs<Edge>(sink, model::schema::edges, static_cast<Index>(starts.back()),
                      [&](Index /*first*/, Index count, void* out) {
                        while (std::ssize(waiting) < count) lists.append_next(waiting);
                        std::copy_n(waiting.begin(), count, static_cast<Edge*>(out));
                        waiting.erase(waiting.begin(), waiting.begin() + count);
                      });
}

/// This rank's features by slot, and how many each slot has.
Buffer<Feature> own_features(const Blend& blend, const Axes& axes, std::span<const double> weights,
                             std::vector<Index>& counts) {
  Buffer<std::uint32_t> cells(axes.keys.size(), 0);
  for (std::size_t s = 0; s < weights.size(); ++s) {
    if (weights[s] == 0) continue;
    const Block& block = blend.blocks[s];
    const Buffer<LocalIndex> places = column_places(axes, block);
    for (std::size_t j = 0; j < places.size(); ++j)
      cells[places[j]] =
          std::min<std::uint64_t>(cells[places[j]] + block.starts[j + 1] - block.starts[j],
                                  std::numeric_limits<std::uint32_t>::max());
  }
  const auto for_each_feature = [&](auto visit) {
    for (Index j = 0; j < std::ssize(axes.keys); ++j) {
      const Feature feature{axes.row_count() + axes.columns.begin() + j,
                            axes.row_of[blend.first_owned + name_of(axes.keys[j])], cells[j],
                            slot_in(axes.keys[j])};
      if (model::is_feature(feature.slot) && feature.named >= 0) visit(feature);
    }
  };
  counts.assign(model::slot_count(blend.relations.size()), 0);
  for_each_feature([&](const Feature& feature) { ++counts[feature.slot]; });
  std::vector<Index> next(counts.size());
  std::exclusive_scan(counts.begin(), counts.end(), next.begin(), Index{0});
  Buffer<Feature> features(parallel::total(counts));
  for_each_feature([&](const Feature& feature) { features[next[feature.slot]++] = feature; });
  return features;
}

/// A counting sort by slot across the ranks, after which each holds an even share.
void save_features(parallel::ArraySink& sink, const Blend& blend, const Axes& axes,
                   std::span<const double> weights) {
  const parallel::Comm comm = blend.comm;
  std::vector<Index> counts;
  Buffer<Feature> features = own_features(blend, axes, weights, counts);
  std::vector<Index> starts{0};
  starts.insert(starts.end(), counts.begin(), counts.end());
  comm.reduce_in_place(starts);
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  sink.write_once(model::schema::first_features, starts);

  if (comm.size() > 1) {
    const auto owners = parallel::Partition::even(comm, starts.back());
    std::vector<Index> before = comm.sums_before(counts);
    parallel::Counts outgoing(comm.size(), 0);
    for (const Feature& feature : features)
      ++outgoing[owners.owner(starts[feature.slot] + before[feature.slot]++)];
    features = exchange(comm, features.data(), outgoing, incoming_counts(comm, outgoing));
    std::ranges::stable_sort(features, {}, &Feature::slot);
  }
  write_structs<Feature>(sink, model::schema::feature_entries, std::ssize(features),
                         [&](Index first, Index count, void* out) {
                           std::copy_n(&features[first], count, static_cast<Feature*>(out));
                         });
}

void save_spellings(parallel::ArraySink& sink, const Blend& blend, const Axes& axes,
                    std::span<const model::SourceSummary> sources) {
  struct Spelling {
    Index key;
    Index row;
    auto operator<=>(const Spelling&) const = default;  // NOLINT(modernize-use-nullptr)
  };
  StringTable folded;
  Buffer<Spelling> spellings;
  for (std::size_t name = 0; name < blend.owned_count(); ++name) {
    const Index row = axes.row_of[blend.first_owned + name];
    if (row < 0) continue;
    const std::string_view label = blend.names.owned[name];
    if (const auto other =
            text::other_spelling(label, model::source_keeping(label, sources) >= 0)) {
      folded.push_back(*other);
      spellings.push_back({0, row});
    }
  }
  const auto [keys, ids] = parallel::number_strings(blend.comm, std::move(folded));
  std::vector<int> owners(ids.size());
  for (std::size_t i = 0; i < ids.size(); ++i)
    owners[i] = keys.owners.owner(spellings[i].key = ids[i]);
  spellings = parallel::Route(blend.comm, owners).send(spellings);
  std::ranges::sort(spellings);

  StringTable sorted_keys;
  Buffer<Index> rows;
  for (const Spelling& spelling : spellings) {
    sorted_keys.push_back(keys.owned[spelling.key - keys.owners.begin()]);
    rows.push_back(spelling.row);
  }
  sink.write_strings(model::schema::spelling_keys, sorted_keys);
  sink.write(model::schema::spelling_rows, rows);
}

}  // namespace

void save_indexes(parallel::ArraySink& sink, const Blend& blend, const Axes& axes,
                  std::span<const model::SourceSummary> sources, std::span<const double> weights) {
  if (std::ranges::any_of(sources, &model::SourceSummary::transposed)) return;
  save_spellings(sink, blend, axes, sources);
  if (blend.relations.empty()) return;
  save_graph(sink, blend, axes, weights);
  save_features(sink, blend, axes, weights);
}

}  // namespace blendspace::blend
