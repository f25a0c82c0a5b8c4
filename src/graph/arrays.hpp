#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/buffer.hpp"
#include "graph/triple.hpp"
#include "model/mapped.hpp"
#include "model/schema.hpp"
#include "model/testimony.hpp"

namespace blendspace::graph {

/// A bit for each source that has an edge. Sources past the last bit share it.
using SourceBits = std::uint8_t;
inline constexpr std::size_t source_channels = 8;
SourceBits bit_of_source(std::size_t position);
/// For each channel, its share of a concept's edges, in 255ths.
using SourceShares = std::array<std::uint8_t, source_channels>;

/// An assertion, a denial or a derived link, seen from one of its concepts.
struct Edge {
  Slot slot;
  Concept end;
  /// Of all sources together, as `model::Testimony` has it: negative for a denial. A derived link
  /// has 0.
  float weight;
  /// Free of the sources' units: 1 for a typical assertion of the heaviest source.
  float strength;
  SourceBits sources;
};

/// The datasets of a graph, or of the stretch of its concepts that one rank lays out.
struct Arrays {
  void reserve(std::size_t runs, std::size_t edges);
  /// Appends the next concept. Its edges ascend by slot and then by end.
  void add_concept(std::span<const Edge> edges);

  /// To a `parallel::ArraySink`, which joins the ranks' stretches.
  template <class Sink>
  void write_to(Sink& sink) const {
    namespace schema = model::schema::graph;
    sink.write_offsets(schema::first_runs, first_runs);
    sink.write(schema::slots, slots);
    sink.write_offsets(schema::first_edges, first_edges);
    sink.write(schema::ends, ends);
    sink.write(schema::weights, weights);
    sink.write(schema::strengths, strengths);
    sink.write(schema::sources, sources);
    sink.write(schema::degrees, degrees);
    sink.write(schema::source_shares, source_shares, source_channels);
  }
  model::Datasets into_datasets() &&;

  Index first_concept = 0;
  Buffer<std::uint64_t> first_runs{0};
  Buffer<Slot> slots;
  Buffer<std::uint64_t> first_edges{0};
  Buffer<Concept> ends;
  Buffer<float> weights;
  Buffer<float> strengths;
  Buffer<SourceBits> sources;
  Buffer<std::uint32_t> degrees;
  Buffer<std::uint8_t> source_shares;
};

/// log(1 + |value|), which remembers its last answer, since most sources have few values.
class LogValue {
 public:
  double operator()(double value);

 private:
  double value_ = 0;
  double log_ = 0;
};

/// The sum and the number of a source's log values, from which its strengths get their unit.
struct LogSum {
  void add(std::span<const double> values);

  double sum = 0;
  double count = 0;
};

/// Turns what the sources state into the graph's edges.
class EdgeMaker {
 public:
  /// `totals` has one for each source, over all ranks. A source whose total is empty is not heard.
  EdgeMaker(const recipe::Recipe& recipe, std::span<const model::SourceSummary> sources,
            RelationCodes codes, std::span<const LogSum> totals);

  /// From one concept's statements, sorted by key. Valid until the next call.
  std::span<const Edge> edges_of(std::span<const model::SourceEdge> statements);

 private:
  RelationCodes codes_;
  std::vector<double> relative_weights_;
  /// What turns each source's log values into strengths.
  std::vector<double> scales_;
  LogValue log_value_;
  std::vector<Edge> edges_;
  std::vector<Edge> denials_;
};

}  // namespace blendspace::graph
