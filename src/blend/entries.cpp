#include <hwy/contrib/sort/vqsort.h>

#include <bit>
#include <cmath>
#include <limits>

#include "blend/assemble.hpp"
#include "core/error.hpp"
#include "core/ranked_bits.hpp"

namespace blendspace::blend {
namespace {

/// As whole 128-bit keys, so that repeats are added in one order on any number of ranks.
void sort_entries(const hwy::Sorter& sorter, KeyedCell* begin, KeyedCell* end) {
  if (end - begin >= least_for_vector_sort)
    return sorter(reinterpret_cast<hwy::uint128_t*>(begin), end - begin, hwy::SortAscending());
  std::ranges::sort(begin, end, {}, [](const KeyedCell& cell) {
    return static_cast<__uint128_t>(cell.key) << 64 | std::bit_cast<std::uint64_t>(cell.value);
  });
}

/// Gathers the run of equal keys at `next`, and moves past it.
SignedWeights gather_repeats(const KeyedCell*& next, const KeyedCell* end, bool keeps_strongest) {
  SignedWeights support;
  for (const std::uint64_t key = next->key; next != end && next->key == key; ++next) {
    double& side = next->value > 0 ? support.asserted : support.denied;
    side = keeps_strongest ? std::max(side, std::abs(next->value)) : side + std::abs(next->value);
  }
  return support;
}

/// In a plain matrix or a corpus, a negative number is no denial. A transposed source has its
/// assertions in the columns of concepts.
bool holds_assertions(const UnsortedBlock& from, model::Slot slot) {
  return from.summary.role == model::BlockRole::source &&
         (model::is_feature(slot) || slot == model::slot_of(model::Kind::concept_label));
}

Block compress(UnsortedBlock from, const RankedBits& touched) {
  Block block{.summary = from.summary, .keeps_strongest = from.keeps_strongest};
  // Room that is never touched costs no memory.
  block.rows.resize(from.entries.size());
  block.values.resize(from.entries.size());
  block.keys.reserve(from.entries.size());
  block.starts.reserve(from.entries.size() + 1);
  const hwy::Sorter sorter;
  std::size_t cells = 0;
  for (LocalIndex name = 0; name + 1 < from.starts.size(); ++name) {
    KeyedCell* begin = from.entries.data() + from.starts[name];
    KeyedCell* end = from.entries.data() + from.starts[name + 1];
    sort_entries(sorter, begin, end);
    for (const KeyedCell* next = begin; next != end;) {
      const model::Slot slot = next->slot();
      while (next != end && next->slot() == slot) {
        const Index row = next->row();
        const SignedWeights support = gather_repeats(next, end, from.keeps_strongest);
        const bool is_contradiction = support.is_contradiction() && holds_assertions(from, slot);
        if (is_contradiction)
          block.contradictions.push_back({column_key(name, slot), row, support});
        block.rows[cells] = touched.position(row);
        block.values[cells] = support.value(from.keeps_strongest);
        cells +=
            block.values[cells] != 0 || is_contradiction || !from.zeros_are_placeholders ? 1 : 0;
      }
      block.keys.push_back(column_key(name, slot));
      block.starts.push_back(cells);
    }
  }
  block.rows.resize(cells);
  block.values.resize(cells);
  return block;
}

}  // namespace

void add_blocks(Blend& blend, std::vector<UnsortedBlock> blocks) {
  blend.comm.agree([&] {
    const parallel::Partition& owners = blend.names.owners;
    RankedBits touched(0, owners.total());
    for (Index row = owners.begin(); row < owners.end(); ++row) touched.insert(row);
    if (blend.comm.size() > 1) {
      for (const Index row : blend.touched) touched.insert(row);
      for (const UnsortedBlock& block : blocks) {
        for (const KeyedCell& entry : block.entries) touched.insert(entry.row());
      }
    }
    Buffer<Index> earlier = std::exchange(blend.touched, touched.close());
    if (blend.touched.size() > std::numeric_limits<LocalIndex>::max())
      fail("one rank's cells lie in over 4 billion rows; use more ranks");
    blend.first_owned = static_cast<LocalIndex>(
        std::ranges::lower_bound(blend.touched, blend.names.owners.begin()) -
        blend.touched.begin());
    if (earlier != blend.touched) {
      for (Index& row : earlier) row = touched.position(row);
      for (Block& block : blend.blocks) {
        for (LocalIndex& row : block.rows) row = static_cast<LocalIndex>(earlier[row]);
      }
    }
    for (UnsortedBlock& block : blocks) blend.blocks.push_back(compress(std::move(block), touched));
  });
  blend.halo.emplace(blend.comm, blend.names.owners, blend.touched);
}

}  // namespace blendspace::blend
