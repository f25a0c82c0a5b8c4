#pragma once

#include <vector>

#include "pipeline/prepared.hpp"

namespace blendspace::pipeline {

/// Collective. Reads the recipe's bridges, and returns a block for each. A pair is a cell in the
/// row of its first concept and the column of its second: positive for a link, and negative for a
/// non-match. The pairs are added to `tables` too. One that is marked both ways is a non-match.
std::vector<blend::LooseBlock> load_bridges(parallel::Comm comm, const recipe::Recipe& recipe,
                                            const std::vector<ingest::Records>& sources,
                                            SideTables& tables);

}  // namespace blendspace::pipeline
