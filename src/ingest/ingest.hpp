#pragma once

#include <string>
#include <vector>

#include "ingest/records.hpp"
#include "input/frame.hpp"
#include "parallel/arrays.hpp"
#include "recipe/recipe.hpp"

namespace blendspace::ingest {

/// A source's records exist in two states. As they are *given*, they hold what its files say, in
/// the chosen spelling. What is *derived* from them depends on all records together: names, links
/// to words and senses, and the terms of texts. An update changes the first, and derives afresh.

/// Collective. The given records of the recipe's sources at these positions, with the changes that
/// the recipe records. The shards are shared out over the ranks. With `checkpoints`, a long read is
/// saved, and goes on from what a run with the same `options` and files has saved.
/// @throws InputError on every rank, naming the file, the line, the cause and the remedy.
std::vector<Records> read_sources(parallel::Comm comm, const recipe::Recipe& recipe,
                                  const std::vector<std::size_t>& positions,
                                  parallel::ReadingCheckpoints* checkpoints = nullptr,
                                  const std::string& options = {});

/// Collective. Turns the given records of all the recipe's sources into those that are assembled.
void derive(parallel::Comm comm, const recipe::Recipe& recipe, std::vector<Records>& sources);

/// Local. Whether the options make a source's cells differ from its given records.
bool options_alter(const recipe::Recipe& recipe, std::size_t source, model::Content content,
                   bool has_text);

/// Collective. Reads a bridge as cells, with the label rules of the sources on its two sides. The
/// first half of the labels are spelt for `from`, and the second half for `to`. A match has a
/// weight above 0, and a stated non-match one below.
struct BridgeSide {
  const recipe::Reading& reading;
  const Records& records;
};
Records read_bridge(parallel::Comm comm, const std::string& path, BridgeSide from, BridgeSide to);

/// Collective. The shards that some paths stand for, with sizes and hashes, without parsing them.
std::vector<model::Shard> identify_shards(parallel::Comm comm, const recipe::Reading& reading);

/// Collective. The same for a source: `shards` and `removals` as reading it would give them.
model::ReadAccount identify_source(parallel::Comm comm, const recipe::Source& source,
                                   model::Content content);

/// Collective. As `ReadAccount::relation_map_hash`.
std::string relation_map_hash(parallel::Comm comm, const recipe::Reading& reading);

// `update` and `learn` read a model's bridges, names, judged assertions and the like again. Where
// these were frames there is no file to read, so the model keeps their rows.

inline constexpr std::string_view frames_group = "/frames/";

/// Collective. Those that the recipe names. A source's own rows are not among them.
void save_frames(parallel::ArraySink& model, const recipe::Recipe& recipe);

/// Collective. The readers find them for as long as the result lives.
std::vector<std::shared_ptr<const input::Frame>> load_frames(parallel::Comm comm,
                                                             const parallel::ArraySource& model,
                                                             const recipe::Recipe& recipe);

}  // namespace blendspace::ingest
