#include "predict/ranker.hpp"

#include "core/product.hpp"
#include "core/simd.hpp"
#include "model/schema.hpp"

namespace blendspace::predict {

namespace schema = model::schema::learned;

Ranker Ranker::load(const model::File& file, const std::string& group) {
  const model::Mapped<Scale, float> scales(file, group + schema::ranker_scales);
  Ranker ranker{file.whole<std::uint32_t>(group + schema::ranker_inputs),
                {scales.begin(), scales.end()},
                file.whole<float>(group + schema::ranker_weights)};
  if (ranker.inputs.empty() || ranker.inputs.size() != ranker.scales.size() ||
      std::ranges::max(ranker.inputs) >= evidence_size ||
      ranker.weights.size() < ranker.layout().relation_biases)
    file.fail_damaged(group);
  return ranker;
}

Ranker Ranker::fixed(Basis basis) {
  Ranker ranker;
  for (const EvidenceKind& kind : evidence_kinds()) {
    for (std::size_t i = 0; i < kind.width && kind.serves(false, basis); ++i) {
      if (kind.fixed_weights[i] == 0) continue;
      ranker.inputs.push_back(kind.first + i);
      ranker.weights.push_back(kind.fixed_weights[i]);
      ranker.is_squared.push_back(kind.weighs_squares);
    }
  }
  return ranker;
}

void Ranker::run(Batch& batch) const {
  const Layout at = layout();
  const std::size_t rows = batch.relations.size();
  const auto feed = [&](const Buffer<float>& from, std::size_t from_width, std::size_t matrix,
                        Buffer<float>& to, std::size_t to_width) {
    to.resize(rows * to_width);
    multiply({from.data(), rows, from_width},
             simd::MatrixView(&weights[matrix], to_width, from_width).transposed(), to.data());
  };
  batch.scores.clear();
  if (rows == 0) return;
  feed(batch.inputs, inputs.size(), at.first, batch.first, first_width);
  simd::dispatch([&](auto /*lanes*/) {
    const float* bias = &weights[at.first_bias];
    for (std::size_t row = 0; row < rows; ++row) {
      const float* own_bias = &weights[at.bias_of(batch.relations[row])];
      float* units = &batch.first[row * first_width];
      for (std::size_t u = 0; u < first_width; ++u)
        units[u] = std::max(units[u] + bias[u] + own_bias[u], 0.0F);
    }
  });
  feed(batch.first, first_width, at.second, batch.second, second_width);
  feed(batch.inputs, inputs.size(), at.direct, batch.scores, 1);
  simd::dispatch([&](auto lanes) {
    const float* bias = &weights[at.second_bias];
    for (std::size_t row = 0; row < rows; ++row) {
      float* units = &batch.second[row * second_width];
      for (std::size_t u = 0; u < second_width; ++u) units[u] = std::max(units[u] + bias[u], 0.0F);
      batch.scores[row] +=
          simd::dot(lanes, units, &weights[at.last], second_width) + weights[at.last_bias];
    }
  });
}

std::vector<float> Ranker::scores(Relation relation, std::span<const Evidence> evidence) const {
  if (scales.empty()) {
    std::vector<float> sums(evidence.size(), 0.0F);
    for (std::size_t t = 0; t < sums.size(); ++t) {
      for (std::size_t i = 0; i < inputs.size(); ++i) {
        const float number = evidence[t][inputs[i]];
        sums[t] += weights[i] * (is_squared[i] ? number * number : number);
      }
    }
    return sums;
  }
  Batch batch;
  batch.inputs.reserve(evidence.size() * inputs.size());
  for (const Evidence& each : evidence)
    add(
        relation, [&](std::size_t position) { return each[position]; }, batch);
  run(batch);
  return {batch.scores.begin(), batch.scores.end()};
}

}  // namespace blendspace::predict
