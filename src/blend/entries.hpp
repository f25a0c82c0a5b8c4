#pragma once

#include "blend/blend.hpp"

namespace blendspace::blend {

inline constexpr int row_bits = 40;
inline constexpr Index most_names = Index{1} << row_bits;
inline constexpr Index most_relations = 8'000'000;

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

}  // namespace blendspace::blend
