#pragma once

#include <cmath>

#include "recipe/recipe.hpp"

namespace blendspace::model {

/// The schemes that scale a *line*, which is a row or a column, by its own cells. A build and the
/// placing of a new line share them.

enum class Line { row, column };

/// What a line's scale is computed from: the 2-norm of its cells, or the sum of their magnitudes.
enum class LineSize { none, norm, sum };

/// Added to each absolute sum, so that a row or column with one weak cell is not scaled up to 1.
inline constexpr double damping = 3;

constexpr LineSize size_used(recipe::Normalize scheme, Line line) {
  using recipe::Normalize;
  if (scheme == Normalize::sums) return LineSize::sum;
  const Normalize of_this_side = line == Line::row ? Normalize::rows : Normalize::columns;
  return scheme == Normalize::both || scheme == of_this_side ? LineSize::norm : LineSize::none;
}

/// For a scheme that uses this size.
inline double line_scale(recipe::Normalize scheme, double size) {
  if (scheme == recipe::Normalize::sums) return 1 / std::sqrt(size + damping);
  if (size == 0) return 1;
  return 1 / (scheme == recipe::Normalize::both ? std::sqrt(size) : size);
}

}  // namespace blendspace::model
