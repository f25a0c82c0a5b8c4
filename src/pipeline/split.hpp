#pragma once

#include <array>

#include "parallel/comm.hpp"
#include "recipe/recipe.hpp"

namespace blendspace::pipeline {

inline constexpr std::array<const char*, 3> part_names{"train", "valid", "test"};

struct SplitCounts {
  /// The assertions in each part.
  std::array<Index, part_names.size()> parts;
  /// Those that the draw held out, and that stay in training all the same: to keep a concept known,
  /// or because their pair has a denial.
  Index kept_back;
};

/// Collective. Writes the sources' assertions to train.tsv, valid.tsv and test.tsv in the folder
/// `recipe.output`, sorted. All assertions between two concepts go to one part, whatever their
/// relation and direction, so none can be read off its mirror. The shares are those of the last two
/// parts.
SplitCounts split(parallel::Comm comm, const recipe::Recipe& recipe, double valid_share,
                  double test_share);

}  // namespace blendspace::pipeline
