#include <hwy/contrib/sort/vqsort.h>
#include <tsl/robin_map.h>

#include <bit>
#include <cmath>
#include <limits>

#include "blend/assemble.hpp"
#include "core/error.hpp"

namespace blendspace::blend {
namespace {

/// Gives each row its position among the touched names. One entry of the table stands for 64
/// neighbouring rows, so that the table stays in the cache when a rank touches most rows.
class RowPlaces {
 public:
  explicit RowPlaces(const parallel::Partition& owners)
      : total_(owners.total()), owns_all_(owners.size() == total_) {
    for (Index row = owners.begin(); row < owners.end() && !owns_all_; ++row) note(row);
  }

  void note(Index row) { groups_[row / group_rows].members |= bit_of(row); }

  /// Ends the noting.
  Buffer<Index> touched() {
    Buffer<Index> rows(owns_all_ ? total_ : 0);
    std::iota(rows.begin(), rows.end(), 0);
    if (owns_all_) return rows;
    Buffer<Index> numbers;
    for (const auto& group : groups_) numbers.push_back(group.first);
    std::ranges::sort(numbers);
    for (const Index number : numbers) {
      Group& group = groups_[number];
      group.first_place = static_cast<LocalIndex>(rows.size());
      for (std::uint64_t bits = group.members; bits != 0; bits &= bits - 1)
        rows.push_back(number * group_rows + std::countr_zero(bits));
    }
    return rows;
  }

  LocalIndex operator()(Index row) const {
    if (owns_all_) return static_cast<LocalIndex>(row);
    const Group& group = groups_.find(row / group_rows)->second;
    return group.first_place + std::popcount(group.members & (bit_of(row) - 1));
  }

 private:
  static constexpr Index group_rows = 64;
  struct Group {
    std::uint64_t members = 0;
    LocalIndex first_place = 0;
  };
  struct Spread {
    std::size_t operator()(Index number) const { return (number * 0x9e3779b97f4a7c15ULL) >> 28; }
  };
  static std::uint64_t bit_of(Index row) { return std::uint64_t{1} << row % group_rows; }

  Index total_;
  bool owns_all_;
  tsl::robin_map<Index, Group, Spread> groups_;
};

void sort_entries(const hwy::Sorter& sorter, KeyedCell* begin, KeyedCell* end) {
  constexpr std::ptrdiff_t worth_vectors = 8;
  const auto by_key = [](const KeyedCell& a, const KeyedCell& b) { return a.key < b.key; };
  if (end - begin < worth_vectors) return std::sort(begin, end, by_key);
  // As whole 128-bit keys, so that repeats are added in one order on any number of ranks.
  sorter(reinterpret_cast<hwy::uint128_t*>(begin), end - begin, hwy::SortAscending());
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

Block compress(UnsortedBlock from, const RowPlaces& places) {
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
        block.rows[cells] = places(row);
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
    RowPlaces places(blend.names.owners);
    if (blend.comm.size() > 1) {
      for (const Index row : blend.touched) places.note(row);
      for (const UnsortedBlock& block : blocks) {
        for (const KeyedCell& entry : block.entries) places.note(entry.row());
      }
    }
    Buffer<Index> earlier = std::exchange(blend.touched, places.touched());
    if (blend.touched.size() > std::numeric_limits<LocalIndex>::max())
      fail("one rank's cells lie in over 4 billion rows; use more ranks");
    blend.first_owned = static_cast<LocalIndex>(
        std::ranges::lower_bound(blend.touched, blend.names.owners.begin()) -
        blend.touched.begin());
    if (earlier != blend.touched) {
      for (Index& row : earlier) row = places(row);
      for (Block& block : blend.blocks) {
        for (LocalIndex& row : block.rows) row = static_cast<LocalIndex>(earlier[row]);
      }
    }
    for (UnsortedBlock& block : blocks) blend.blocks.push_back(compress(std::move(block), places));
  });
  blend.halo.emplace(blend.comm, blend.names.owners, blend.touched);
}

}  // namespace blendspace::blend
