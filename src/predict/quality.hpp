#pragma once

#include <algorithm>
#include <vector>

#include "model/array.hpp"
#include "model/schema.hpp"

namespace blendspace::predict {

/// How the predictor did with all evidence, on the assertions that were kept from its training.
/// Every number is a sum.
struct Quality {
  struct OfRelation {
    double questions = 0;
    double reciprocal_ranks = 0;
  };
  /// The assertions within a range of confidences.
  struct Bin {
    double weight = 0;
    double confidences = 0;
    double truths = 0;
  };
  static constexpr std::size_t bins = 10;
  static std::size_t bin_of(double confidence) {
    return std::min(bins - 1, static_cast<std::size_t>(confidence * bins));
  }

  /// Empty if the file has none.
  static Quality load(const model::File& file) {
    if (!file.has(model::schema::learned::reliability)) return {};
    const auto whole = [](const auto& stored) {
      const auto rows = stored.span(0, stored.size());
      return std::vector(rows.begin(), rows.end());
    };
    return {whole(model::Array<OfRelation, double>(file, model::schema::learned::relation_quality)),
            whole(model::Array<Bin, double>(file, model::schema::learned::reliability))};
  }

  std::vector<OfRelation> relations;
  std::vector<Bin> reliability = {};
};

}  // namespace blendspace::predict
