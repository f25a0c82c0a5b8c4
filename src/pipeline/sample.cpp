#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "core/random.hpp"
#include "ingest/reading_plan.hpp"
#include "ingest/terms.hpp"
#include "input/relation_rules.hpp"
#include "pipeline/defaults.hpp"
#include "pipeline/estimate.hpp"
#include "text/labels.hpp"

namespace blendspace::pipeline {
namespace {

constexpr double sampled_records = 3e6;
constexpr std::size_t sampled_shards = 32;

/// Counts the distinct things in a sample, and how many of them came once and twice.
class DistinctCounter {
 public:
  void add(std::uint64_t code) { codes_.push_back(code); }

  /// The distinct things among `times` as many draws.
  double extrapolated(double times) {
    std::ranges::sort(codes_);
    std::array<double, 3> seen{};
    for (std::size_t first = 0, end = 0; first < codes_.size(); first = end) {
      while (end < codes_.size() && codes_[end] == codes_[first]) ++end;
      ++seen[end - first <= 2 ? end - first : 0];
    }
    const double distinct = seen[0] + seen[1] + seen[2];
    if (seen[1] == 0) return distinct;
    // New things come at the rate of the singletons, and that rate falls as the doubles show. A
    // negative binomial matches both, and a power law is one of its cases.
    const double fall = std::max(1e-3, 2 * seen[2] / seen[1]);
    const double spread = std::min(fall, 1.0) * 0.75 + 0.25 * std::min(1.0, 2 * fall);
    const double exponent = 1 - fall / spread + 1e-6;
    return distinct +
           seen[1] / spread * (std::pow(1 + spread * (times - 1), exponent) - 1) / exponent;
  }

 private:
  Buffer<std::uint64_t> codes_;
};

class SampleSink : public input::Sink {
 public:
  SampleSink(const recipe::Reading& reading, std::span<const std::string> symmetric)
      : symmetric_(symmetric),
        transposes_(reading.transpose),
        words_(ingest::analysis_of(reading)),
        terms_(ingest::analysis_of(reading), nullptr) {}

  void assertion(std::string_view start, std::string_view relation, std::string_view end,
                 double /*weight*/, std::string_view /*language*/) override {
    ++shape.records;
    add_cells(start, relation, end);
    // As if each pair were stored once, which needs the most room.
    if (!symmetric_.empty() && input::is_named_among(symmetric_, relation))
      add_cells(end, relation, start);
  }
  void cell(std::string_view row, std::string_view column, double value) override {
    ++shape.records;
    shape.tokens += std::abs(value);
    if (transposes_) std::swap(row, column);
    add(hash(row), hash(column), row.size());
  }
  void document(std::string_view id, std::string_view text,
                std::span<const std::string> /*categories*/) override {
    ++shape.records;
    ++documents;
    if (!text::is_utf8(text)) return;
    for (const auto& [term, count] : terms_.count(words_.words_of(text), "")) {
      add(term, hash(id), terms_.stems()[term].size());
      shape.tokens += count;
    }
  }
  void implied_cell(std::string_view /*row*/, std::string_view /*column*/,
                    double /*value*/) override {}

  Shape shape;
  DistinctCounter rows;
  DistinctCounter columns;
  double documents = 0;

 private:
  void add_cells(std::string_view from, std::string_view relation, std::string_view to) {
    add(hash(from), mix(hash(to), hash(relation)), from.size());
    add(hash(to), mix(hash(from), ~hash(relation)), to.size());
  }
  void add(std::uint64_t row, std::uint64_t column, std::size_t label_bytes) {
    rows.add(row);
    columns.add(column);
    ++shape.cells;
    shape.label_bytes += static_cast<double>(label_bytes);
  }

  std::span<const std::string> symmetric_;
  bool transposes_;
  ingest::WordFinder words_;
  ingest::TermCounter terms_;
};

Shape source_shape(const recipe::Recipe& recipe, const recipe::Source& source) {
  const std::vector<input::ShardFile> files = input::list_shards(source.reading);
  const std::size_t count = std::min(sampled_shards, files.size());
  SampleSink sink(source.reading, recipe.symmetric);
  Shape declared;
  double bytes_read = 0;
  bool has_assertions = false;
  for (std::size_t i = 0; i < count; ++i) {
    const input::ShardFile& file = files[i * files.size() / count];
    const input::OpenShard shard(file, source.reading, {file.name + ":"}, true);
    if (!shard.parser) continue;
    input::Parser& parser = *shard.parser;
    has_assertions = parser.content == model::Content::assertions;
    declared = {declared.records + static_cast<double>(std::max<Index>(0, parser.declared_records)),
                std::max<double>(declared.rows, parser.declared_rows),
                std::max<double>(declared.columns, parser.declared_columns)};
    auto done = static_cast<double>(file.bytes);
    const double enough = sink.shape.cells + 2 * sampled_records / static_cast<double>(count);
    const auto go_on = [&](double bytes) {
      // This rank has only its own part of a frame.
      if (sink.shape.cells >= enough || recipe::is_frame(file.path)) done = bytes;
      return sink.shape.cells < enough;
    };
    const input::Walk how{[](const std::string& /*complaint*/) {}, go_on};
    try {
      walk(file, {}, parser, sink, how);
    } catch (const input::NeedsWholeFile&) {
      walk(file, {}, *input::OpenShard(file, source.reading).parser, sink, how);
    }
    bytes_read += done;
  }
  if (source.reading.transpose) std::swap(declared.rows, declared.columns);
  if (sink.shape.cells == 0 && declared.rows == 0)
    fail("source {} has no records at the start of its files; check the path and --format",
         source.name);
  double bytes = 0;
  for (const input::ShardFile& file : files) bytes += static_cast<double>(file.bytes);
  const double times = std::max(1.0, bytes / std::max(1.0, bytes_read));
  Shape shape{std::max(declared.records, times * sink.shape.records),
              std::max(declared.rows, sink.rows.extrapolated(times)),
              std::max(declared.columns, sink.documents > 0 ? times * sink.documents
                                                            : sink.columns.extrapolated(times)),
              std::max(declared.records, times * sink.shape.cells)};
  shape.tokens = times * sink.shape.tokens;
  shape.label_bytes = shape.rows * sink.shape.label_bytes / std::max(1.0, sink.shape.cells);
  if (has_assertions && source.neighbours.value_or(default_neighbours(recipe)) > 0) {
    shape.cells = 2 * shape.cells + shape.rows;
    shape.columns += shape.rows;
  }
  return shape;
}

}  // namespace

Shape sample_shape(const recipe::Recipe& recipe) {
  Shape all;
  for (const recipe::Source& source : recipe.sources) {
    const Shape own = source_shape(recipe, source);
    for (auto size : {&Shape::records, &Shape::rows, &Shape::columns, &Shape::cells,
                      &Shape::label_bytes, &Shape::tokens})
      all.*size += own.*size;
  }
  return all;
}

}  // namespace blendspace::pipeline
