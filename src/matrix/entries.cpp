#include "matrix/entries.hpp"

#include <hwy/contrib/sort/vqsort.h>
#include <tsl/robin_map.h>

#include <cmath>
#include <limits>

#include "core/error.hpp"
#include "core/random.hpp"

namespace blendspace::matrix {
namespace {

/// Gives each row its position among the touched names.
class RowPlaces {
 public:
  explicit RowPlaces(const parallel::Partition& owners)
      : begin_(owners.begin()), owned_(owners.size()) {}

  void note(Index row) {
    if (!owns(row)) ghosts_.try_emplace(row, 0);
  }

  /// Ends the noting.
  Buffer<Index> touched() {
    Buffer<Index> rows;
    rows.reserve(ghosts_.size() + owned_);
    for (const auto& ghost : ghosts_) rows.push_back(ghost.first);
    std::ranges::sort(rows);
    first_owned_ = static_cast<LocalIndex>(std::ranges::lower_bound(rows, begin_) - rows.begin());
    const auto inserted = rows.insert(rows.begin() + first_owned_, owned_, 0);
    std::iota(inserted, inserted + static_cast<Index>(owned_), begin_);
    if (rows.size() > std::numeric_limits<LocalIndex>::max()) {
      fail("one rank's cells lie in over 4 billion rows; use more ranks");
    }
    for (LocalIndex place = 0; place < rows.size(); ++place) {
      if (!owns(rows[place])) ghosts_[rows[place]] = place;
    }
    return rows;
  }

  LocalIndex first_owned() const { return first_owned_; }
  LocalIndex operator()(Index row) const {
    return owns(row) ? first_owned_ + static_cast<LocalIndex>(row - begin_)
                     : ghosts_.find(row)->second;
  }

 private:
  struct Spread {
    std::size_t operator()(Index row) const { return (row * 0x9e3779b97f4a7c15ULL) >> 28; }
  };
  bool owns(Index row) const { return static_cast<std::size_t>(row - begin_) < owned_; }

  Index begin_;
  std::size_t owned_;
  LocalIndex first_owned_ = 0;
  tsl::robin_map<Index, LocalIndex, Spread> ghosts_;
};

void sort_entries(const hwy::Sorter& sorter, Entry* begin, Entry* end) {
  constexpr std::ptrdiff_t worth_vectors = 8;
  const auto by_key = [](const Entry& a, const Entry& b) { return a.key < b.key; };
  if (end - begin < worth_vectors) return std::sort(begin, end, by_key);
  // As whole 128-bit keys, so that repeats are added in one order on any number of ranks.
  sorter(reinterpret_cast<hwy::uint128_t*>(begin), end - begin, hwy::SortAscending());
}

/// Adds up the run of equal keys at `next`, and moves past it.
double add_repeats(const Entry*& next, const Entry* end) {
  const Entry& first = *next++;
  if (next == end || next->key != first.key) return first.value;
  double sum = first.value;
  double magnitude = std::abs(sum);
  for (; next != end && next->key == first.key; ++next) {
    sum += next->value;
    magnitude += std::abs(next->value);
  }
  // 0.1 + 0.2 - 0.3 is nothing, and normalising would blow its rounding error up to 1.
  const bool cancelled = std::isfinite(sum) && std::abs(sum) <= 0x1p-50 * magnitude;
  return cancelled ? 0 : sum;
}

/// Of a denial and an assertion that are equally strong, the assertion.
double strongest_repeat(const Entry*& next, const Entry* end) {
  double strongest = 0;
  for (const std::uint64_t key = next->key; next != end && next->key == key; ++next) {
    if (std::abs(next->value) > std::abs(strongest) || next->value == std::abs(strongest))
      strongest = next->value;
  }
  return strongest;
}

Block compress(Entries from, const RowPlaces& places) {
  Block block{.summary = from.summary};
  // Room that is never touched costs no memory.
  block.rows.resize(from.entries.size());
  block.values.resize(from.entries.size());
  block.keys.reserve(from.entries.size());
  block.starts.reserve(from.entries.size() + 1);
  const hwy::Sorter sorter;
  std::size_t cells = 0;
  for (LocalIndex name = 0; name + 1 < from.starts.size(); ++name) {
    Entry* begin = from.entries.data() + from.starts[name];
    Entry* end = from.entries.data() + from.starts[name + 1];
    sort_entries(sorter, begin, end);
    for (const Entry* next = begin; next != end;) {
      const model::Slot slot = next->slot();
      while (next != end && next->slot() == slot) {
        block.rows[cells] = places(next->row());
        block.values[cells] =
            from.keeps_strongest ? strongest_repeat(next, end) : add_repeats(next, end);
        cells += block.values[cells] != 0 || !from.zeros_are_placeholders ? 1 : 0;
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

void add_blocks(Blend& blend, std::vector<Entries> blocks) {
  blend.comm.agree([&] {
    RowPlaces places(blend.names.owners);
    if (blend.comm.size() > 1) {
      for (const Index row : blend.touched) places.note(row);
      for (const Entries& block : blocks) {
        for (const Entry& entry : block.entries) places.note(entry.row());
      }
    }
    Buffer<Index> earlier = std::exchange(blend.touched, places.touched());
    blend.first_owned = places.first_owned();
    if (earlier != blend.touched) {
      for (Index& row : earlier) row = places(row);
      for (Block& block : blend.blocks) {
        for (LocalIndex& row : block.rows) row = static_cast<LocalIndex>(earlier[row]);
      }
    }
    for (Entries& block : blocks) blend.blocks.push_back(compress(std::move(block), places));
  });
  blend.halo.emplace(blend.comm, blend.names.owners, blend.touched);
}

}  // namespace blendspace::matrix
