#pragma once

#include <vector>

#include "ingest/records.hpp"
#include "parallel/comm.hpp"
#include "recipe/recipe.hpp"

/// What sources tell about concepts without asserting it: descriptions and attributes.
namespace blendspace::ingest {

/// Collective. The steps that add the files of a source's --descriptions and --attributes.
std::vector<recipe::Change> detail_files(parallel::Comm comm, const recipe::Source& source);

/// Collective. A file that was given for all sources has been read for each. This leaves a detail
/// with the sources that name its concept, or if none does with the first that has it.
void share_out_details(parallel::Comm comm, const recipe::Recipe& recipe,
                       std::vector<Records>& sources);

/// Collective. The cells of a source's descriptions: a row for each concept and a column for each
/// stem, weighted by tf-idf, with rows of length 1.
Records description_cells(parallel::Comm comm, const StringPairs& descriptions);

}  // namespace blendspace::ingest
