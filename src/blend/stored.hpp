#pragma once

#include "blend/assemble.hpp"
#include "blend/axes.hpp"
#include "parallel/arrays.hpp"

/// The labels and blocks of docs/model-file.md, as models and checkpoints hold them.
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

}  // namespace blendspace::blend
