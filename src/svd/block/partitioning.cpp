#include "svd/block/partitioning.hpp"

#include <numeric>

#include "core/ranked_bits.hpp"
#include "parallel/runtime.hpp"

namespace blendspace::svd {
namespace {

using parallel::Comm;
using parallel::Counts;
using parallel::Partition;

/// This rank's part of what a group of ranks has yet to divide among themselves. Coordinates have
/// the classes' numbers.
template <class T>
struct Subproblem {
  SparseLines<T> lines;
  /// Ascending. The lines' cells are at positions in this.
  Buffer<Index> touched;
  /// Ascending. A part of the coordinates that some rank of the group must own.
  Buffer<Index> held;
};

/// The coordinates that a group touches or holds, numbered without gaps, so that the arrays of a
/// bisection shrink with the group. Each has a *home*: the rank that adds up its uses.
struct Homes {
  Partition owners;
  /// The classes' numbers for this rank's range, and whether the group holds each.
  Buffer<Index> coordinates;
  std::vector<bool> is_held;
  /// The new numbers of the subproblem's touched coordinates.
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

/// Each coordinate is sent to the rank whose even range it lies in, which numbers those that
/// arrive.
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
class RankAssigner {
 public:
  /// Collective. `loads` has what this rank's items weigh on each side.
  RankAssigner(Comm comm, int first_half, std::vector<Index> loads)
      : first_ranks_{0, first_half}, passed_(comm.sums_before(loads)) {
    comm.reduce_in_place(loads);
    shares_ = {loads[0] / first_half + 1, loads[1] / (comm.size() - first_half) + 1};
  }

  /// The rank for this rank's next item.
  int next(HalfIndex side, Index load) {
    const Index before = std::exchange(passed_[side], passed_[side] + load);
    return first_ranks_[side] + static_cast<int>(before / shares_[side]);
  }

 private:
  std::array<int, 2> first_ranks_;
  std::vector<Index> passed_;
  std::array<Index, 2> shares_{};
};

/// The held coordinates of this rank's home range that go to each half. A coordinate should go to
/// the half that uses it, but the halves need even counts for the sake of the dense work. So all
/// are ordered by who uses them: the first half, both or neither, the second. A cut anywhere in the
/// middle kind adds no ghost, and it leaves that kind only as far as the balance demands.
std::array<Buffer<Index>, 2> split_held(Comm comm, int first_half, const Homes& homes,
                                        const Buffer<Uses>& uses) {
  // The smaller half's count may miss its fair share by one part in so many.
  constexpr Index parts_per_imbalance = 50;
  enum Kind { of_first, of_both, of_second };
  const auto kind_of = [&](std::size_t i) {
    return (uses[i][0] > 0) == (uses[i][1] > 0) ? of_both : uses[i][0] > 0 ? of_first : of_second;
  };
  std::vector<Index> counts(3, 0);
  for (std::size_t i = 0; i < uses.size(); ++i) counts[kind_of(i)] += homes.is_held[i] ? 1 : 0;
  // Where this rank's next coordinate of each kind stands in that order.
  std::vector<Index> next = comm.sums_before(counts);
  comm.reduce_in_place(counts);
  next[of_both] += counts[of_first];
  next[of_second] += counts[of_first] + counts[of_both];

  const Index all = parallel::total(counts);
  const Index fair = all * first_half / comm.size();
  const Index leeway = std::min(fair, all - fair) / parts_per_imbalance;
  const Index free_cut = std::clamp(fair, counts[of_first], all - counts[of_second]);
  const Index cut = std::clamp(free_cut, fair - leeway, fair + leeway);

  std::array<Buffer<Index>, 2> sides;
  for (std::size_t i = 0; i < uses.size(); ++i) {
    if (homes.is_held[i]) sides[next[kind_of(i)]++ < cut ? 0 : 1].push_back(homes.coordinates[i]);
  }
  return sides;
}

/// Spreads each half's coordinates over its ranks, and returns those that arrive here.
Buffer<Index> migrate_held(Comm comm, int first_half, std::array<Buffer<Index>, 2> sides) {
  RankAssigner assigner(comm, first_half, {std::ssize(sides[0]), std::ssize(sides[1])});
  Counts outgoing(comm.size(), 0);
  for (const HalfIndex side : {0, 1}) {
    for (std::size_t i = 0; i < sides[side].size(); ++i) ++outgoing[assigner.next(side, 1)];
  }
  sides[0].insert(sides[0].end(), sides[1].begin(), sides[1].end());
  return exchange(comm, sides[0].data(), outgoing, incoming_counts(comm, outgoing));
}

/// Lines, grouped by the rank that they go to. Each group lists its coordinates once, and its cells
/// are at positions in that list, so that a cell need not carry a 64-bit number.
template <class T>
struct SendBuffers {
  explicit SendBuffers(Comm comm)
      : line_counts(comm.size(), 0), cell_counts(line_counts), coordinate_counts(line_counts) {}

  Buffer<LocalIndex> lengths;
  Buffer<Cell<T>> cells;
  Buffer<Index> coordinates;
  Counts line_counts;
  Counts cell_counts;
  Counts coordinate_counts;
};

template <class T>
SendBuffers<T> pack_lines(Comm comm, int first_half, Subproblem<T> part,
                          const Bisection& bisection) {
  const Buffer<HalfIndex>& sides = bisection.sides;
  std::vector<Index> loads(2, 0);
  for (std::size_t line = 0; line < sides.size(); ++line)
    loads[sides[line]] += bisection.loads[line];
  RankAssigner assigner(comm, first_half, loads);
  SendBuffers<T> buffers(comm);
  buffers.cells.reserve(part.lines.cells.size());
  // The last group that listed each touched coordinate, and where. Groups are filled in order.
  struct Listing {
    int rank;
    LocalIndex position;
  };
  Buffer<Listing> listings(part.touched.size(), Listing{-1, 0});
  for (const HalfIndex side : {0, 1}) {
    for (std::size_t line = 0; line < sides.size(); ++line) {
      if (sides[line] != side) continue;
      const std::span cells = part.lines[line];
      const int rank = assigner.next(side, bisection.loads[line]);
      for (const Cell<T>& cell : cells) {
        Listing& listing = listings[cell.at];
        if (listing.rank != rank) {
          listing = {rank, static_cast<LocalIndex>(buffers.coordinate_counts[rank]++)};
          buffers.coordinates.push_back(part.touched[cell.at]);
        }
        buffers.cells.push_back({listing.position, cell.value});
      }
      buffers.lengths.push_back(cells.size());
      ++buffers.line_counts[rank];
      buffers.cell_counts[rank] += std::ssize(cells);
    }
  }
  return buffers;
}

/// Sends the lines, and unites the lists of coordinates that arrive. The result holds none yet.
template <class T>
Subproblem<T> migrate_lines(Comm comm, Index total, SendBuffers<T> buffers) {
  const auto send = [&](auto& items, Counts& counts) {
    const Counts outgoing = std::exchange(counts, incoming_counts(comm, counts));
    items = exchange(comm, items.data(), outgoing, counts);
  };
  send(buffers.lengths, buffers.line_counts);
  send(buffers.cells, buffers.cell_counts);
  send(buffers.coordinates, buffers.coordinate_counts);

  RankedBits present(0, total);
  for (const Index coordinate : buffers.coordinates) present.insert(coordinate);
  Subproblem<T> part{.lines = {.cells = std::move(buffers.cells)}, .touched = present.close()};
  for (const LocalIndex length : buffers.lengths)
    part.lines.starts.push_back(part.lines.starts.back() + length);
  Cell<T>* cell = part.lines.cells.data();
  const Index* listed = buffers.coordinates.data();
  Buffer<LocalIndex> positions;
  for (int rank = 0; rank < comm.size(); ++rank) {
    positions.resize(buffers.coordinate_counts[rank]);
    for (LocalIndex& position : positions) position = present.position(*listed++);
    for (Index i = 0; i < buffers.cell_counts[rank]; ++i, ++cell) cell->at = positions[cell->at];
  }
  return part;
}

/// One level: cuts the lines in two, moves them and the held coordinates to the two halves of the
/// ranks, and goes on within each half. The ranks of `comm` must lie node by node.
template <class T>
Subproblem<T> bisect_recursively(Comm comm, Index total, Subproblem<T> part) {
  if (comm.size() == 1) return part;
  const int first_half = first_half_of(comm);
  {
    const Homes homes = find_homes(comm, total, part.touched, part.held);
    const Bisection bisection = bisect(comm, homes.owners, homes.touched, part.lines,
                                       static_cast<double>(first_half) / comm.size());
    SendBuffers<T> buffers = pack_lines(comm, first_half, std::move(part), bisection);
    part = migrate_lines(comm, total, std::move(buffers));
    part.held = migrate_held(comm, first_half, split_held(comm, first_half, homes, bisection.uses));
  }
  const parallel::PrivateComm half(comm, comm.rank() < first_half ? 0 : 1, comm.rank());
  return bisect_recursively(half.get(), total, std::move(part));
}

template <class T>
void renumber(SparseLines<T>& lines, const Buffer<LocalIndex>& numbers) {
  for (Cell<T>& cell : lines.cells) cell.at = numbers[cell.at];
}

/// A rank numbers its owned coordinates before its ghosts, and here all must ascend.
template <class T>
Subproblem<T> whole_problem(const Twins& twins, SparseLines<T> lines) {
  const IndexMap natural = natural_map(twins);
  const auto owned = static_cast<LocalIndex>(natural.owned.size());
  const auto after = std::ranges::lower_bound(natural.ghosts, twins.classes.begin());
  const auto before = static_cast<LocalIndex>(after - natural.ghosts.begin());
  Subproblem<T> part{.lines = std::move(lines), .touched = natural.ghosts, .held = natural.owned};
  part.touched.insert(part.touched.begin() + before, natural.owned.begin(), natural.owned.end());
  Buffer<LocalIndex> positions(part.touched.size());
  for (LocalIndex at = 0; at < positions.size(); ++at)
    positions[at] = at < owned ? at + before : at < owned + before ? at - owned : at;
  renumber(part.lines, positions);
  return part;
}

/// The numbers that `map` gives the `touched` coordinates. Only a coordinate's new owner knows
/// its number, so it tells the class's owner, whom every rank can find.
Buffer<Index> new_numbers(const Twins& twins, const IndexMap& map, const Buffer<Index>& touched) {
  Buffer<Index> mine(map.owned.size());
  std::iota(mine.begin(), mine.end(), map.owners.begin());
  Buffer<Index> numbers(twins.classes.size(), 0);
  parallel::Halo(twins.matrix.comm, twins.classes, map.owned).reduce(mine.data(), numbers.data());
  return parallel::Halo(twins.matrix.comm, twins.classes, touched).fetch(numbers.data());
}

}  // namespace

IndexMap natural_map(const Twins& twins) {
  IndexMap map{twins.classes, Buffer<Index>(twins.classes.size()), twins.ghosts};
  std::iota(map.owned.begin(), map.owned.end(), twins.classes.begin());
  return map;
}

template <class T>
IndexMap partition_lines(const Twins& twins, SparseLines<T>& lines) {
  const Comm comm = twins.matrix.comm;
  const Index total = twins.classes.total();
  const parallel::PrivateComm by_node(comm, 0, parallel::Nodes::of(comm).node_of(comm.rank()));
  Subproblem<T> part =
      bisect_recursively(by_node.get(), total, whole_problem(twins, std::move(lines)));
  lines = std::move(part.lines);
  IndexMap map{Partition::from_local_size(comm, std::ssize(part.held)), std::move(part.held)};

  const Buffer<Index> numbers = new_numbers(twins, map, part.touched);
  RankedBits ghosts(0, total);
  for (const Index number : numbers) {
    if (!map.owners.owns(number)) ghosts.insert(number);
  }
  map.ghosts = ghosts.close();
  Buffer<LocalIndex> local(numbers.size());
  for (std::size_t i = 0; i < local.size(); ++i) {
    local[i] = map.owners.owns(numbers[i]) ? numbers[i] - map.owners.begin()
                                           : map.owned.size() + ghosts.position(numbers[i]);
  }
  renumber(lines, local);
  return map;
}

template IndexMap partition_lines(const Twins&, SparseLines<float>&);
template IndexMap partition_lines(const Twins&, SparseLines<double>&);

}  // namespace blendspace::svd
