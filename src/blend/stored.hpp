#pragma once

#include <optional>
#include <span>

#include "blend/assemble.hpp"
#include "blend/axes.hpp"
#include "graph/arrays.hpp"
#include "parallel/arrays.hpp"

/// The labels, blocks and indexes of docs/model-file.md, as models and checkpoints hold them.
namespace blendspace::blend {

/// Collective. Writes both axes, the relations and every block.
void save_blend(parallel::ArraySink& sink, const Blend& blend, const Axes& axes,
                std::span<const model::SourceSummary> sources);

/// Local.
std::vector<std::string> load_relations(const parallel::ArraySource& source);

/// Collective. An even share of a stored block's raw cells, with slots for `relations`, which must
/// include the stored ones. A contradiction comes back as two records, an assertion and a denial.
LooseBlock load_block(parallel::Comm comm, const parallel::ArraySource& source, std::size_t block,
                      const std::vector<std::string>& relations);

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
