#pragma once

#include <optional>
#include <span>

#include "blend/axes.hpp"
#include "graph/arrays.hpp"
#include "parallel/arrays.hpp"

namespace blendspace::blend {

/// Collective. Writes the graph, each slot's features, and the labels' folded spellings, and
/// returns this rank's stretch of the graph. A transposed source has its concepts among the
/// columns, so then none is written, and questions work them out.
///
/// Cost: one pass over the sources' cells, one exchange of the columns, and one sort of the labels
/// that folding changes.
std::optional<graph::Arrays> save_indexes(parallel::ArraySink& sink, const Blend& blend,
                                          const Axes& axes, const recipe::Recipe& recipe,
                                          std::span<const model::SourceSummary> sources);

}  // namespace blendspace::blend
