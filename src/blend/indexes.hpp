#pragma once

#include <span>

#include "blend/axes.hpp"
#include "parallel/arrays.hpp"

namespace blendspace::blend {

/// Collective. Writes the parts of /index that follow from the blend: each concept's assertions,
/// each slot's features, and the labels' folded spellings. A transposed source has its concepts
/// among the columns, so then none is written, and questions work them out. `weights` are the
/// sources' `model::relative_weights`.
///
/// Cost: two passes over the sources' cells, one exchange of the columns, and one sort of the
/// labels that folding changes.
void save_indexes(parallel::ArraySink& sink, const Blend& blend, const Axes& axes,
                  std::span<const model::SourceSummary> sources, std::span<const double> weights);

}  // namespace blendspace::blend
