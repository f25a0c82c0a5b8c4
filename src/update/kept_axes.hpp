#pragma once

#include "methods/svd/method.hpp"
#include "pipeline/procrustes.hpp"
#include "store/reader.hpp"

/// The parts of `update --keep-axes` that know about the old model's file.
namespace blendspace::updating {

/// Local. @throws UsageError if the change is one that needs a new solve.
void require_axes_can_stay(const recipe::Recipe& before, const recipe::Recipe& now);

/// Local. Gives every block the weight that it had, so that nothing need be balanced.
void keep_weights(const model::Description& before, pipeline::Prepared& prepared);

/// Collective. Finds the rows and columns whose raw cells differ from those of the old `model`.
/// Cost: one pass over both models' cells, of which none is sent.
methods::OldSpace compare_with_old(const pipeline::Prepared& prepared, const store::Reader& model,
                                   const pipeline::Earlier& earlier);

/// Collective. Writes the factors without a solve. Copies what describes the axes, stores that they
/// have not turned, and says whether a full solve is due.
methods::Factorization place_on_kept_axes(const methods::Job& job, const methods::OldSpace& old,
                                          const pipeline::Earlier& earlier);

}  // namespace blendspace::updating
