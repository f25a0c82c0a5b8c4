#include "svd/block/partitioning.hpp"

#include <memory>
#include <numeric>

#include "core/ranked_bits.hpp"
#include "parallel/runtime.hpp"
#include "svd/block/bisection.hpp"

namespace blendspace::linalg {
namespace {

using parallel::Comm;
using parallel::Counts;
using parallel::Partition;

/// What a group of ranks has yet to share out among themselves. Coordinates have the matrix's
/// numbers.
template <class T>
struct Hand {
  Lines<T> lines;
  /// Ascending. The lines' cells are at positions in this.
  Buffer<Index> touched;
  /// Ascending. A part of the coordinates that some rank of the group must own.
  Buffer<Index> held;
};

/// The coordinates that a group touches or holds, numbered without gaps, each with a *home* rank.
struct Homes {
  Partition owners;
  /// The matrix's numbers for this rank's range, and whether the group holds each.
  Buffer<Index> coordinates;
  std::vector<bool> is_held;
  /// The new numbers of the hand's touched coordinates.
  Buffer<Index> touched;
};

Counts count_by_owner(Comm comm, const Partition& owners, const Buffer<Index>& ascending) {
  Counts counts;
  for (int rank = 0; rank < comm.size(); ++rank) {
    counts.push_back(std::ranges::lower_bound(ascending, owners.end(rank)) -
                     std::ranges::lower_bound(ascending, owners.begin(rank)));
  }
  return counts;
}

Homes find_homes(Comm comm, Index total, const Buffer<Index>& touched, const Buffer<Index>& held) {
  const auto ranges = Partition::even(comm, total);
  const Counts touched_out = count_by_owner(comm, ranges, touched);
  const Counts touched_in = incoming_counts(comm, touched_out);
  const Counts held_out = count_by_owner(comm, ranges, held);
  Buffer<Index> touched_here = exchange(comm, touched.data(), touched_out, touched_in);
  const Buffer<Index> held_here =
      exchange(comm, held.data(), held_out, incoming_counts(comm, held_out));

  RankedBits present(ranges.begin(), ranges.end());
  for (const Index coordinate : touched_here) present.insert(coordinate);
  for (const Index coordinate : held_here) present.insert(coordinate);
  Homes homes{.coordinates = present.close()};
  homes.owners = Partition::from_local_size(comm, std::ssize(homes.coordinates));
  homes.is_held.assign(homes.coordinates.size(), false);
  for (const Index coordinate : held_here) homes.is_held[present.position(coordinate)] = true;
  for (Index& coordinate : touched_here)
    coordinate = homes.owners.begin() + present.position(coordinate);
  homes.touched = exchange(comm, touched_here.data(), touched_in, touched_out);
  return homes;
}

/// How many of the ranks make the first half: whole nodes, while there are several.
int first_half_of(Comm comm) {
  const parallel::Nodes& nodes = parallel::Nodes::of(comm);
  if (nodes.count() == 1) return comm.size() / 2;
  int best = 0;
  for (int node = 1; node < nodes.count(); ++node) {
    const int before = nodes.ranks_of(node).front();
    if (std::abs(2 * before - comm.size()) < std::abs(2 * best - comm.size())) best = before;
  }
  return best;
}

/// Spreads the items of each side evenly over its ranks, in their order.
class Spreader {
 public:
  /// Collective. `loads` has what this rank's items weigh on each side.
  Spreader(Comm comm, int first_half, std::vector<Index> loads)
      : first_ranks_{0, first_half}, passed_(comm.sums_before(loads)) {
    comm.reduce_in_place(loads);
    shares_ = {loads[0] / first_half + 1, loads[1] / (comm.size() - first_half) + 1};
  }

  /// The rank for this rank's next item.
  int next(Side side, Index load) {
    const Index before = std::exchange(passed_[side], passed_[side] + load);
    return first_ranks_[side] + static_cast<int>(before / shares_[side]);
  }

 private:
  std::array<int, 2> first_ranks_;
  std::vector<Index> passed_;
  std::array<Index, 2> shares_{};
};

/// A coordinate goes to the side that uses it. Those that both use even out the counts, and others
/// are moved only if that is not enough.
Buffer<Index> move_held(Comm comm, int first_half, const Homes& homes, const Buffer<Uses>& uses) {
  enum Kind { of_first, of_both, of_second };
  const auto kind_of = [&](std::size_t i) {
    return (uses[i][0] > 0) == (uses[i][1] > 0) ? of_both : uses[i][0] > 0 ? of_first : of_second;
  };
  std::vector<Index> counts(3, 0);
  for (std::size_t i = 0; i < uses.size(); ++i) counts[kind_of(i)] += homes.is_held[i] ? 1 : 0;
  // All are put in one row, kind after kind, which is then cut.
  std::vector<Index> next = comm.sums_before(counts);
  comm.reduce_in_place(counts);
  next[of_both] += counts[of_first];
  next[of_second] += counts[of_first] + counts[of_both];
  const Index all = parallel::total(counts);
  const Index fair = all * first_half / comm.size();
  const Index leeway = std::min(fair, all - fair) / 50;
  const Index cut = std::clamp(std::clamp(fair, counts[of_first], all - counts[of_second]),
                               fair - leeway, fair + leeway);

  std::array<Buffer<Index>, 2> sides;
  for (std::size_t i = 0; i < uses.size(); ++i) {
    if (homes.is_held[i]) sides[next[kind_of(i)]++ < cut ? 0 : 1].push_back(homes.coordinates[i]);
  }
  Spreader spreader(comm, first_half, {std::ssize(sides[0]), std::ssize(sides[1])});
  Counts outgoing(comm.size(), 0);
  for (const Side side : {0, 1}) {
    for (std::size_t i = 0; i < sides[side].size(); ++i) ++outgoing[spreader.next(side, 1)];
  }
  sides[0].insert(sides[0].end(), sides[1].begin(), sides[1].end());
  return exchange(comm, sides[0].data(), outgoing, incoming_counts(comm, outgoing));
}

/// Lines on their way, grouped by rank. Each group lists the coordinates that its cells are at.
template <class T>
struct Parcels {
  explicit Parcels(Comm comm)
      : line_counts(comm.size(), 0), cell_counts(line_counts), coordinate_counts(line_counts) {}

  Buffer<LocalIndex> lengths;
  Buffer<Cell<T>> cells;
  Buffer<Index> coordinates;
  Counts line_counts;
  Counts cell_counts;
  Counts coordinate_counts;
};

template <class T>
Parcels<T> wrap(Comm comm, int first_half, Hand<T> hand, const Halves& halves) {
  const Buffer<Side>& sides = halves.sides;
  std::vector<Index> loads(2, 0);
  for (std::size_t line = 0; line < sides.size(); ++line) loads[sides[line]] += halves.loads[line];
  Spreader spreader(comm, first_half, loads);
  Parcels<T> parcels(comm);
  parcels.cells.reserve(hand.lines.cells.size());
  struct Listing {
    int rank;
    LocalIndex position;
  };
  Buffer<Listing> listings(hand.touched.size(), Listing{-1, 0});
  for (const Side side : {0, 1}) {
    for (std::size_t line = 0; line < sides.size(); ++line) {
      if (sides[line] != side) continue;
      const std::span cells = hand.lines[line];
      const int rank = spreader.next(side, halves.loads[line]);
      for (const Cell<T>& cell : cells) {
        Listing& listing = listings[cell.at];
        if (listing.rank != rank) {
          listing = {rank, static_cast<LocalIndex>(parcels.coordinate_counts[rank]++)};
          parcels.coordinates.push_back(hand.touched[cell.at]);
        }
        parcels.cells.push_back({listing.position, cell.value});
      }
      parcels.lengths.push_back(cells.size());
      ++parcels.line_counts[rank];
      parcels.cell_counts[rank] += std::ssize(cells);
    }
  }
  return parcels;
}

template <class T>
Hand<T> deliver(Comm comm, Index total, Parcels<T> parcels) {
  const auto send = [&](auto& items, Counts& counts) {
    const Counts outgoing = std::exchange(counts, incoming_counts(comm, counts));
    items = exchange(comm, items.data(), outgoing, counts);
  };
  send(parcels.lengths, parcels.line_counts);
  send(parcels.cells, parcels.cell_counts);
  send(parcels.coordinates, parcels.coordinate_counts);

  RankedBits present(0, total);
  for (const Index coordinate : parcels.coordinates) present.insert(coordinate);
  Hand<T> hand{.lines = {.cells = std::move(parcels.cells)}, .touched = present.close()};
  for (const LocalIndex length : parcels.lengths)
    hand.lines.starts.push_back(hand.lines.starts.back() + length);
  Cell<T>* cell = hand.lines.cells.data();
  const Index* listed = parcels.coordinates.data();
  Buffer<LocalIndex> positions;
  for (int rank = 0; rank < comm.size(); ++rank) {
    positions.resize(parcels.coordinate_counts[rank]);
    for (LocalIndex& position : positions) position = present.position(*listed++);
    for (Index i = 0; i < parcels.cell_counts[rank]; ++i, ++cell) cell->at = positions[cell->at];
  }
  return hand;
}

/// The ranks of `comm` must lie node by node.
template <class T>
Hand<T> share_out(Comm comm, Index total, Hand<T> hand) {
  if (comm.size() == 1) return hand;
  const int first_half = first_half_of(comm);
  {
    const Homes homes = find_homes(comm, total, hand.touched, hand.held);
    const Halves halves = bisect(comm, homes.owners, homes.touched, hand.lines,
                                 static_cast<double>(first_half) / comm.size());
    Parcels<T> parcels = wrap(comm, first_half, std::move(hand), halves);
    hand = deliver(comm, total, std::move(parcels));
    hand.held = move_held(comm, first_half, homes, halves.uses);
  }
  const parallel::PrivateComm half(comm, comm.rank() < first_half ? 0 : 1, comm.rank());
  return share_out(half.get(), total, std::move(hand));
}

template <class T>
void renumber(Lines<T>& lines, const Buffer<LocalIndex>& numbers) {
  for (Cell<T>& cell : lines.cells) cell.at = numbers[cell.at];
}

template <class T>
Hand<T> first_hand(const TallMatrix& matrix, Lines<T> lines) {
  const Layout natural = layout_of(matrix);
  const auto owned = static_cast<LocalIndex>(natural.owned.size());
  const auto after = std::ranges::lower_bound(natural.ghosts, matrix.coordinates.begin());
  const auto before = static_cast<LocalIndex>(after - natural.ghosts.begin());
  Hand<T> hand{.lines = std::move(lines), .touched = natural.ghosts, .held = natural.owned};
  hand.touched.insert(hand.touched.begin() + before, natural.owned.begin(), natural.owned.end());
  Buffer<LocalIndex> positions(hand.touched.size());
  for (LocalIndex at = 0; at < positions.size(); ++at)
    positions[at] = at < owned ? at + before : at < owned + before ? at - owned : at;
  renumber(hand.lines, positions);
  return hand;
}

}  // namespace

Layout layout_of(const TallMatrix& matrix) {
  Layout layout{matrix.coordinates, Buffer<Index>(matrix.coordinates.size()), matrix.ghosts};
  std::iota(layout.owned.begin(), layout.owned.end(), matrix.coordinates.begin());
  return layout;
}

template <class T>
Layout deal(const TallMatrix& matrix, Lines<T>& lines) {
  const Comm comm = matrix.comm;
  const Index total = matrix.coordinates.total();
  const parallel::PrivateComm by_node(comm, 0, parallel::Nodes::of(comm).node_of(comm.rank()));
  Hand<T> hand = share_out(by_node.get(), total, first_hand(matrix, std::move(lines)));
  lines = std::move(hand.lines);
  Layout layout{Partition::from_local_size(comm, std::ssize(hand.held)), std::move(hand.held)};

  // The matrix's owners learn each coordinate's new number, and tell those who touch it.
  Buffer<Index> mine(layout.owned.size());
  std::iota(mine.begin(), mine.end(), layout.owners.begin());
  Buffer<Index> numbers(matrix.coordinates.size(), 0);
  parallel::Halo(comm, matrix.coordinates, layout.owned).reduce(mine.data(), numbers.data());
  numbers = parallel::Halo(comm, matrix.coordinates, hand.touched).fetch(numbers.data());

  RankedBits ghosts(0, total);
  for (const Index number : numbers) {
    if (!layout.owners.owns(number)) ghosts.insert(number);
  }
  layout.ghosts = ghosts.close();
  Buffer<LocalIndex> local(numbers.size());
  for (std::size_t i = 0; i < local.size(); ++i) {
    local[i] = layout.owners.owns(numbers[i]) ? numbers[i] - layout.owners.begin()
                                              : layout.owned.size() + ghosts.position(numbers[i]);
  }
  renumber(lines, local);
  return layout;
}

template Layout deal(const TallMatrix&, Lines<float>&);
template Layout deal(const TallMatrix&, Lines<double>&);

}  // namespace blendspace::linalg
