#pragma once

#include <algorithm>

#include "model/array.hpp"
#include "model/schema.hpp"
#include "model/testimony.hpp"

namespace blendspace::model {

/// The cells of a stored block that its source both asserts and denies. Any thread may ask.
class Contradictions {
 public:
  Contradictions(const File& file, const schema::BlockPaths& paths)
      : exist_(file.has(paths.contradicted_cells)),
        cells_(file, paths.contradicted_cells),
        weights_(file, paths.contradicted_weights) {}

  /// What the source says in the cell at this position, which holds `value`.
  Statement statement(Index cell, double value) const {
    const Index place = exist_ ? cells_.find(cell) : -1;
    if (place < 0) return statement_of(value);
    const Weights weights = weights_[place];
    return statement_of(value, std::min(weights.asserted, weights.denied));
  }

 private:
  struct Weights {
    double asserted;
    double denied;
  };
  bool exist_;
  Array<Index> cells_;
  Array<Weights, double> weights_;
};

}  // namespace blendspace::model
