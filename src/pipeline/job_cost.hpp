#pragma once

#include "recipe/recipe.hpp"

namespace blendspace::pipeline {

/// What goes through a whole graph.
enum class GraphJob { learn, complete, audit, align, duplicates };

/// For `align`, of both sources together.
struct GraphShape {
  double concepts = 0;
  double assertions = 0;
  /// The pairs of a concept and a slot that it has.
  double runs = 0;
};

struct JobCost {
  /// On one core.
  double seconds = 0;
  /// What every rank holds, and what the ranks divide among them. Mapped files are among the
  /// second, as they are on one node.
  double bytes_each = 0;
  double bytes_divided = 0;
  /// Of the output and the temporary files.
  double disk = 0;

  double memory_per_rank(Index ranks) const {
    return bytes_each + bytes_divided / static_cast<double>(ranks);
  }
};

/// Local. `tests/bench/at_scale.py` prints these beside what the jobs took.
JobCost cost_of(GraphJob job, const recipe::Recipe& recipe, const GraphShape& shape);

}  // namespace blendspace::pipeline
