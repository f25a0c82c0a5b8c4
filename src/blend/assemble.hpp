#pragma once

#include <vector>

#include "blend/blend.hpp"
#include "core/record.hpp"

namespace blendspace::blend {

inline constexpr int row_bits = 40;
inline constexpr Index most_names = Index{1} << row_bits;
inline constexpr Index most_relations = 8'000'000;

/// Highway's sort asks the system for a random seed in every call, so fewer items than this go to
/// std::sort.
inline constexpr std::ptrdiff_t least_for_vector_sort = 48;

/// A cell among those whose columns name one label. Laid out as a key-value pair of Highway's sort.
struct alignas(16) KeyedCell {
  double value;
  std::uint64_t key;

  static KeyedCell at(model::Slot slot, Index row, double value) {
    return {value, std::uint64_t{slot} << row_bits | static_cast<std::uint64_t>(row)};
  }
  model::Slot slot() const { return static_cast<model::Slot>(key >> row_bits); }
  Index row() const { return static_cast<Index>(key) & (most_names - 1); }
};

/// A block in the making: the unsorted cells of each owned name, with global rows.
struct UnsortedBlock {
  model::BlockSummary summary;
  Buffer<std::uint64_t> starts{0};
  Buffer<KeyedCell> entries;
  /// Whether a cell of 0 only says that its column exists, as for an empty document.
  bool zeros_are_placeholders = false;
  bool keeps_strongest = false;
};

/// Collective. Sorts the entries into columns, adds up repeats, notes contradictions, and appends
/// them as blocks, widening `touched` for their rows. Earlier blocks must not have scales yet.
void add_blocks(Blend& blend, std::vector<UnsortedBlock> blocks);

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
