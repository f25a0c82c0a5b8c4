#include <algorithm>
#include <cstdint>
#include <limits>
#include <numeric>
#include <string_view>
#include <utility>
#include <vector>

#include "blend/stored.hpp"
#include "model/schema.hpp"
#include "model/testimony.hpp"
#include "parallel/exchange.hpp"
#include "parallel/structs.hpp"
#include "text/labels.hpp"

namespace blendspace::blend {
namespace {

using model::Feature;

/// Appends what a source states of one name. `column` moves on through the source's columns.
void append_statements(const Blend& blend, const Axes& axes, std::uint32_t source, LocalIndex name,
                       std::size_t& column, std::vector<model::SourceEdge>& statements) {
  const Block& block = blend.blocks[source];
  const std::ptrdiff_t earlier = std::ssize(statements);
  for (; column < block.keys.size() && name_of(block.keys[column]) <= name; ++column) {
    const Slot slot = slot_in(block.keys[column]);
    if (name_of(block.keys[column]) < name || !model::is_feature(slot)) continue;
    for (std::size_t i = block.starts[column]; i < block.starts[column + 1]; ++i) {
      const auto [asserted, denied] = support_of(blend, block, column, i);
      statements.push_back({slot, source, axes.row_of[block.rows[i]],
                            model::statement_of(block.values[i], std::min(asserted, denied))});
    }
  }
  std::ranges::inplace_merge(statements, statements.begin() + earlier, {}, &model::SourceEdge::key);
}

/// A concept's columns lie on the rank that owns its name, so no cell has to be sent.
graph::Arrays lay_out_graph(const Blend& blend, const Axes& axes, const recipe::Recipe& recipe,
                            std::span<const model::SourceSummary> sources) {
  std::vector<graph::LogSum> totals(sources.size());
  graph::Arrays arrays{.first_concept = axes.named_rows.begin()};
  std::size_t runs = 0;
  std::size_t edges = 0;
  for (std::size_t s = 0; s < sources.size(); ++s) {
    if (sources[s].content != model::Content::assertions) continue;
    totals[s].add(blend.blocks[s].values);
    runs += blend.blocks[s].keys.size();
    edges += blend.blocks[s].values.size();
  }
  parallel::add_over_ranks(blend.comm, totals);
  arrays.reserve(runs, edges);
  graph::EdgeMaker maker(recipe, sources, {static_cast<Relation>(blend.relations.size())}, totals);
  std::vector<std::size_t> columns(sources.size(), 0);
  std::vector<model::SourceEdge> statements;
  for (LocalIndex name = 0; name < blend.owned_count(); ++name) {
    if (axes.row_of[blend.first_owned + name] < 0) continue;
    statements.clear();
    for (std::uint32_t s = 0; s < sources.size(); ++s)
      append_statements(blend, axes, s, name, columns[s], statements);
    arrays.add_concept(maker.edges_of(statements));
  }
  return arrays;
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
  parallel::write_structs<std::uint64_t>(sink, model::schema::feature_entries, features);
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

std::optional<graph::Arrays> save_indexes(parallel::ArraySink& sink, const Blend& blend,
                                          const Axes& axes, const recipe::Recipe& recipe,
                                          std::span<const model::SourceSummary> sources) {
  if (std::ranges::any_of(sources, &model::SourceSummary::transposed)) return {};
  save_spellings(sink, blend, axes, sources);
  if (blend.relations.empty() || axes.row_count() > most_concepts) return {};
  save_features(sink, blend, axes, model::relative_weights(recipe, sources));
  graph::Arrays arrays = lay_out_graph(blend, axes, recipe, sources);
  arrays.write_to(sink);
  return arrays;
}

}  // namespace blendspace::blend
