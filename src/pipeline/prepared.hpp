#pragma once

#include <string>
#include <vector>

#include "blend/assemble.hpp"
#include "blend/axes.hpp"
#include "blend/balance.hpp"
#include "core/log.hpp"
#include "model/description.hpp"
#include "parallel/comm.hpp"
#include "pipeline/given.hpp"
#include "pipeline/pairs.hpp"
#include "recipe/recipe.hpp"
#include "store/checkpoint_folder.hpp"
#include "store/reader.hpp"

namespace blendspace::pipeline {

/// Splits a build's time and traffic into named phases. Memory is the peak up to a phase's end.
class Phases {
 public:
  explicit Phases(parallel::Comm comm) : comm_(comm), counted_(parallel::traffic()) {}

  /// Collective. Gives all since the last call to `name`, except for `writing` seconds, which go to
  /// the phase "write". A name may come again.
  void end(const std::string& name, double writing = 0);

  const std::vector<model::Phase>& all() const { return phases_; }
  /// Local. One line for each phase.
  void log() const;

 private:
  model::Phase& phase(const std::string& name);

  parallel::Comm comm_;
  Stopwatch watch_;
  parallel::Traffic counted_;
  std::vector<model::Phase> phases_;
};

/// What is stored beside the matrix, and takes no part in blending it.
struct SideTables {
  /// Other spellings of labels.
  StringPairs aliases;
  /// The documents that train a categoriser, each with its categories between tabs.
  StringPairs categories;
  /// Of a topic model's corpus, as ingest/terms.hpp has them.
  StringPairs phrases;
  /// The links of all bridges, and the pairs that they mark as no match.
  StringPairs links;
  StringPairs non_matches;
  /// As `ingest::Records` has them.
  StringPairs ids;
  StringPairs distinct;
  StringPairs descriptions;
  StringPairs attributes;
  /// What an update will need.
  std::vector<GivenRecords> given;
};

/// Sources as they were read: one block each, one for each bridge's links, and then one for each
/// source that has descriptions.
struct Loaded {
  /// As `model::Description` has them.
  std::map<std::string, double> figures;
  std::vector<model::SourceSummary> sources;
  std::vector<std::string> relations;
  std::vector<blend::LooseBlock> blocks;
  SideTables tables;
};

/// The results of the steps below, which a command holds between them. The work itself is in
/// `blend`, whose functions take only the parts that they need.
struct Prepared {
  /// Local. To be called when the balance or the recipe's weights have changed.
  void apply_weights() { blendspace::blend::apply_weights(blend, recipe, balance, description); }

  /// With every default resolved.
  recipe::Recipe recipe;
  blend::Blend blend;
  blend::Axes axes;
  blend::BlockBalance balance;
  model::Description description;
  SideTables tables;
};

/// Collective. The given records of all sources. Warns of options that none of them has a use for.
/// With a `folder`, a long read is saved there, and goes on from what an earlier run saved.
std::vector<ingest::Records> read_given(parallel::Comm comm, const recipe::Recipe& recipe,
                                        store::CheckpointFolder* folder = nullptr);

/// Collective. Derives the sources from their given records, and reads the bridges. `for_updates`
/// keeps what an update of the model will need.
Loaded load_sources(parallel::Comm comm, const recipe::Recipe& recipe,
                    std::vector<ingest::Records> given, bool for_updates);

/// Collective. Reads the recipe's bridges, and returns a block for each. A pair is a cell in the
/// row of its first concept and the column of its second: positive for a link, and negative for a
/// non-match. The pairs are added to `tables` too. One that is marked both ways is a non-match.
std::vector<blend::LooseBlock> load_bridges(parallel::Comm comm, const recipe::Recipe& recipe,
                                            const std::vector<ingest::Records>& sources,
                                            SideTables& tables);

/// Collective. Moves the sources' details to `loaded`, and counts them there. Returns the blocks of
/// their descriptions.
std::vector<blend::LooseBlock> load_details(parallel::Comm comm, const recipe::Recipe& recipe,
                                            std::vector<ingest::Records>& sources, Loaded& loaded);

/// Collective. Aligns the sources and prunes them; nothing is derived or normalised yet.
Prepared assemble_sources(parallel::Comm comm, recipe::Recipe recipe, Loaded loaded);

/// Local. Spells the recipe's symmetric relations as `relations` does, and sorts them.
/// @throws UsageError for a name that stands for none of these.
void resolve_symmetric(recipe::Recipe& recipe, const std::vector<std::string>& relations);

/// Local. Whether an update has removed records, and with them perhaps their mirrors.
bool has_removals(const recipe::Recipe& recipe);

/// Collective. Resolves the symmetric relations, and adds their mirrors to the sources' blocks.
/// Points out those that the sources call symmetric and the recipe does not.
void apply_symmetric(Prepared& prepared);

/// Collective. Adds neighbour columns and bridges, and then calls `normalize_blocks`.
void derive_blocks(Prepared& prepared);
/// Collective. Sets every block's scales, and the axes.
void normalize_blocks(Prepared& prepared);

/// Collective. All of the above, which leaves the blocks to be weighted.
Prepared prepare_blocks(parallel::Comm comm, const recipe::Recipe& recipe,
                        std::vector<ingest::Records> given, Phases& phases);
/// Collective. That, and the balance.
Prepared prepare(parallel::Comm comm, const recipe::Recipe& recipe,
                 std::vector<ingest::Records> given, Phases& phases);

/// Collective. The labels, blocks, aliases and recipe, as a model or a checkpoint holds them.
void save_prepared(parallel::ArraySink& sink, const Prepared& prepared);

/// Collective. What a checkpoint needs besides, to be resumed.
void save_for_resume(parallel::ArraySink& sink, const Prepared& prepared);

/// Collective. Gives back what `save_for_resume` saved, on any number of ranks.
/// @throws InputError if the recipe or its inputs are not those of the checkpoint.
Prepared resume(parallel::Comm comm, recipe::Recipe recipe, const store::Reader& saved,
                const std::string& saved_identity, Phases& phases);

}  // namespace blendspace::pipeline
