#include "graph/arrays.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace blendspace::graph {

SourceBits bit_of_source(std::size_t position) {
  return 1U << std::min(position, source_channels - 1);
}

void Arrays::reserve(std::size_t runs, std::size_t edges) {
  slots.reserve(runs);
  first_edges.reserve(runs + 1);
  ends.reserve(edges);
  weights.reserve(edges);
  strengths.reserve(edges);
  sources.reserve(edges);
}

void Arrays::add_concept(std::span<const Edge> edges) {
  std::array<Index, source_channels> of_channel{};
  Index stated = 0;
  for (std::size_t e = 0; e < edges.size(); ++e) {
    const Edge& edge = edges[e];
    ends.push_back(edge.end);
    weights.push_back(edge.weight);
    strengths.push_back(edge.strength);
    sources.push_back(edge.sources);
    stated += edge.sources != 0 ? 1 : 0;
    for (unsigned bits = edge.sources; bits != 0; bits &= bits - 1)
      ++of_channel[std::countr_zero(bits)];
    if (e + 1 < edges.size() && edges[e + 1].slot == edge.slot) continue;
    slots.push_back(edge.slot);
    first_edges.push_back(ends.size());
  }
  first_runs.push_back(slots.size());
  degrees.push_back(static_cast<std::uint32_t>(edges.size()));
  for (const Index count : of_channel)
    source_shares.push_back(count == 0 ? 0 : 255 * count / stated);
}

model::Datasets Arrays::into_datasets() && {
  namespace schema = model::schema::graph;
  model::Datasets datasets;
  datasets.hold(schema::first_runs, std::move(first_runs));
  datasets.hold(schema::slots, std::move(slots));
  datasets.hold(schema::first_edges, std::move(first_edges));
  datasets.hold(schema::ends, std::move(ends));
  datasets.hold(schema::weights, std::move(weights));
  datasets.hold(schema::strengths, std::move(strengths));
  datasets.hold(schema::sources, std::move(sources));
  datasets.hold(schema::degrees, std::move(degrees));
  datasets.hold(schema::source_shares, std::move(source_shares));
  return datasets;
}

double LogValue::operator()(double value) {
  if (value != value_) log_ = std::log1p(std::abs(value_ = value));
  return log_;
}

void LogSum::add(std::span<const double> values) {
  LogValue log_value;
  for (const double value : values) sum += log_value(model::statement_of(value).value);
  count += static_cast<double>(values.size());
}

EdgeMaker::EdgeMaker(const recipe::Recipe& recipe, std::span<const model::SourceSummary> sources,
                     RelationCodes codes, std::span<const LogSum> totals)
    : codes_(codes), relative_weights_(model::relative_weights(recipe, sources)) {
  double heaviest = 0;
  for (std::size_t s = 0; s < sources.size(); ++s)
    heaviest = std::max(heaviest, totals[s].count > 0 ? recipe.sources[s].weight : 0);
  // A source's mean strength is its weight, relative to the heaviest.
  for (std::size_t s = 0; s < sources.size(); ++s) {
    const double mean = totals[s].sum > 0 ? totals[s].sum / totals[s].count : 1;
    scales_.push_back(heaviest > 0 ? recipe.sources[s].weight / heaviest / mean : 0);
  }
}

std::span<const Edge> EdgeMaker::edges_of(std::span<const model::SourceEdge> statements) {
  edges_.clear();
  denials_.clear();
  model::for_each_testimony(
      statements, relative_weights_,
      [&](std::span<const model::SourceEdge> on_triple, const model::Testimony& testimony) {
        const bool is_asserted = testimony.finding() == model::Finding::asserted;
        if (!is_asserted && testimony.finding() != model::Finding::denied) return;
        Edge edge{is_asserted ? on_triple[0].slot : codes_.denial_of_slot(on_triple[0].slot),
                  static_cast<Concept>(on_triple[0].other), testimony.weight(), 0, 0};
        for (const model::SourceEdge& each : on_triple) {
          const auto [value, opposed] = each.statement;
          if ((value > 0) != is_asserted || relative_weights_[each.source] == 0) continue;
          // A source that contradicts itself in a draw denies.
          edge.strength +=
              static_cast<float>(scales_[each.source] * log_value_(value != 0 ? value : opposed));
          edge.sources |= bit_of_source(each.source);
        }
        (is_asserted ? edges_ : denials_).push_back(edge);
      });
  edges_.insert(edges_.end(), denials_.begin(), denials_.end());
  return edges_;
}

}  // namespace blendspace::graph
