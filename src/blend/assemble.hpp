#pragma once

#include <vector>
#include "blend/blend.hpp"
#include "core/record.hpp"

namespace blendspace::blend {

/// A block's cells as one rank happens to hold them. A record is the cell in row `labels[start]` of
/// the column (`labels[end]`, `slots[relation]`).
struct LooseBlock {
  model::BlockSummary summary;
  StringTable labels;
  std::vector<model::Slot> slots;
  std::vector<Buffer<Record>> pieces;
  /// Whether each record is an assertion, and so also fills the cell with its two labels swapped.
  bool mirrored = false;
  /// Whether the strongest of a cell's repeats counts, and not their sum.
  bool keeps_strongest = false;
};

/// Collective. The sorted union of the ranks' relations.
/// @throws InputError past `most_relations`.
std::vector<std::string> unite_relations(parallel::Comm comm, std::vector<std::string> mine);

/// Local. The slot of `_ relation end`, given the result of `unite_relations`.
model::Slot start_slot(const std::vector<std::string>& relations, std::string_view relation);

/// Collective. Aligns all blocks by label, and gives each rank about as many cells.
///
/// Cost: one sort of the labels and one exchange of the cells, in bounded rounds.
/// `last_names`, if it has one for each rank, repeats an earlier split.
Blend assemble(parallel::Comm comm, std::vector<std::string> relations,
               std::vector<LooseBlock> blocks, std::span<const std::string> last_names = {});

}  // namespace blendspace::blend
