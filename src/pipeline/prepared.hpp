#pragma once

#include <vector>

#include "blend/assemble.hpp"
#include "blend/axes.hpp"

#include "pipeline/aliases.hpp"
#include "pipeline/given.hpp"
#include "pipeline/phases.hpp"
#include "recipe/recipe.hpp"

namespace blendspace::pipeline {

/// A recipe's data, assembled and normalised.
struct Prepared {
  /// With every default resolved.
  recipe::Recipe recipe;
  blend::Blend blend;
  blend::Axes axes;
  model::Description description;
  Aliases aliases;

  /// The documents that train a categoriser, each with its categories between tabs.
  StringPairs categories;
  /// The links of all bridges, and what an update will need. Both are only waiting to be stored.
  StringPairs links;
  std::vector<Given> given;
  /// For each block, the weight that balancing gives it, before the user's weights.
  std::vector<double> balance;
  /// The largest singular values of each source by itself, at a user's weight of 1. Blends only.
  std::vector<std::vector<double>> own_spectra;
};

/// Sources as they were read, one block each and then one for each bridge's links.
struct Loaded {
  std::vector<model::SourceSummary> sources;
  std::vector<std::string> relations;
  std::vector<blend::LooseBlock> blocks;
  Aliases aliases;
  StringPairs categories;
  StringPairs links;
  std::vector<Given> given;
};

/// Collective. The given records of all sources. Warns of options that none of them has a use for.
std::vector<ingest::Records> read_given(parallel::Comm comm, const recipe::Recipe& recipe);

/// Collective. Derives the sources from their given records, and reads the bridges. `for_updates`
/// keeps what an update of the model will need.
Loaded load_sources(parallel::Comm comm, const recipe::Recipe& recipe,
                    std::vector<ingest::Records> given, bool for_updates);

/// Collective. Aligns the sources and prunes them; nothing is derived or normalised yet.
Prepared assemble_sources(parallel::Comm comm, recipe::Recipe recipe, Loaded loaded);

/// Collective. Adds neighbour columns and bridges, and then calls `normalize_blocks`.
void derive_blocks(Prepared& prepared);
/// Collective. Sets every block's scales, and the axes.
void normalize_blocks(Prepared& prepared);

/// Collective. All of the above, and the balance.
Prepared prepare(parallel::Comm comm, const recipe::Recipe& recipe,
                 std::vector<ingest::Records> given, Phases& phases);

/// The source whose settings a block follows: its own, or a bridge's first.
const recipe::Source& source_of(const recipe::Recipe& recipe, const model::BlockSummary& block);

}  // namespace blendspace::pipeline
