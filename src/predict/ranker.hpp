#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/buffer.hpp"
#include "predict/evidence/kind.hpp"

namespace blendspace::predict {

/// A small neural network that turns a triple's evidence into the logarithm of the odds that the
/// sources would assert it. It has two hidden layers and a direct term, and the first layer has
/// biases for each relation. That of a model which has not learned is a weighted sum.
struct Ranker {
  static constexpr std::size_t first_width = 96;
  static constexpr std::size_t second_width = 32;

  /// An input is held to the range that was met in training, and then standardised.
  struct Scale {
    float least;
    float most;
    float mean;
    float inverse_deviation;
  };

  /// Where each part of `weights` begins. Matrices have a row for each unit that they feed.
  struct Layout {
    explicit Layout(std::size_t inputs)
        : second(first + first_width * inputs),
          second_bias(second + second_width * first_width),
          last(second_bias + second_width),
          direct(last + second_width),
          last_bias(direct + inputs),
          first_bias(last_bias + 1),
          relation_biases(first_bias + first_width) {}

    std::size_t first = 0;
    std::size_t second;
    std::size_t second_bias;
    std::size_t last;
    std::size_t direct;
    std::size_t last_bias;
    std::size_t first_bias;
    std::size_t relation_biases;

    std::size_t bias_of(Relation relation) const {
      return relation_biases + relation * first_width;
    }
  };

  /// The triples that go through the network together, with what each layer made of them.
  struct Batch {
    std::vector<Relation> relations;
    Buffer<float> inputs;
    Buffer<float> first;
    Buffer<float> second;
    Buffer<float> scores;

    void clear() {
      relations.clear();
      inputs.clear();
    }
  };

  static Ranker load(const model::File& file, const std::string& group);
  /// With the kinds' fixed weights, and no `scales`.
  static Ranker fixed(Basis basis);

  Layout layout() const { return Layout(inputs.size()); }
  /// Whether any of the kind's numbers is an input.
  bool reads(const EvidenceKind& kind) const {
    return std::ranges::any_of(inputs, [&](std::size_t input) {
      return input >= kind.first && input < kind.first + kind.width;
    });
  }
  /// Adds a triple, of whose evidence `number(position)` gives the numbers.
  template <class Number>
  void add(Relation relation, Number number, Batch& batch) const {
    batch.relations.push_back(relation);
    batch.inputs.resize(batch.inputs.size() + inputs.size());
    float* row = batch.inputs.data() + batch.inputs.size() - inputs.size();
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const Scale& scale = scales[i];
      row[i] = (std::min(std::max(number(inputs[i]), scale.least), scale.most) - scale.mean) *
               scale.inverse_deviation;
    }
  }
  /// Fills in the batch's layers and scores.
  void run(Batch& batch) const;
  std::vector<float> scores(Relation relation, std::span<const Evidence> evidence) const;

  /// Positions in an Evidence.
  std::vector<std::uint32_t> inputs;
  std::vector<Scale> scales;
  std::vector<float> weights;
  /// Of a fixed ranker, for each input.
  std::vector<bool> is_squared = {};
};

}  // namespace blendspace::predict
