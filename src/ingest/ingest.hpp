#pragma once

#include "ingest/records.hpp"
#include "parallel/comm.hpp"
#include "recipe/recipe.hpp"

namespace blendspace::ingest {

/// Collective. Reads every source of the recipe, in its order, sharing the shards out over the
/// ranks.
///
/// @throws InputError on every rank, naming the file, the line, the cause and the remedy.
std::vector<Records> read_sources(parallel::Comm comm, const recipe::Recipe& recipe);

/// Collective. Reads a bridge as cells, with the label rules of the sources on its two sides. The
/// first half of the labels are spelt for `from`, and the second half for `to`.
Records read_bridge(parallel::Comm comm, const std::string& path, const recipe::Reading& from,
                    const recipe::Reading& to);

/// Collective. The shards that a source stands for, with sizes and hashes, without parsing them.
std::vector<model::Shard> identify_shards(parallel::Comm comm, const recipe::Reading& reading);

}  // namespace blendspace::ingest
