#pragma once

#include "blendspace/measures.hpp"
#include "parallel/comm.hpp"
#include "recipe/recipe.hpp"

namespace blendspace::pipeline {

/// Collective. Writes the sources' assertions to train.tsv, valid.tsv and test.tsv in the folder
/// `recipe.output`, sorted. All assertions between two concepts go to one part, whatever their
/// relation and direction, so none can be read off its mirror. The shares are those of the last two
/// parts.
///
/// If it is `cold`, they are shares of the concepts, which train.tsv then lacks. Half of what is
/// said of those goes to given.tsv.
SplitCounts split(parallel::Comm comm, const recipe::Recipe& recipe, double valid_share,
                  double test_share, bool cold = false);

}  // namespace blendspace::pipeline
