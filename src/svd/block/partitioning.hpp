#pragma once

#include <array>

#include "svd/block/lines.hpp"
#include "svd/block/twins.hpp"

namespace blendspace::svd {

/// Who owns which coordinates during a solve, where a class of twins counts as one. They are
/// numbered anew, so that each rank's are a range. A rank's lines name its owned coordinates first,
/// and then its ghosts.
struct IndexMap {
  parallel::Partition owners;
  /// The classes' own numbers for this rank's range.
  Buffer<Index> owned;
  /// In the new numbers, ascending.
  Buffer<Index> ghosts;
};

/// Local. Everything stays where `twins` has it.
IndexMap natural_map(const Twins& twins);

/// Collective. Moves `lines`, which are over the classes of `twins`, so that lines which share
/// coordinates lie on one node, and within it on one rank. A coordinate goes to a rank that uses
/// it.
///
/// This is hypergraph partitioning by recursive bisection, first between nodes. Lines are the
/// vertices and coordinates the nets, so the cut counts the ghosts that every product must send.
/// Cost for each level: some passes over the cells, and one exchange of them.
template <class T>
IndexMap partition_lines(const Twins& twins, SparseLines<T>& lines);

/// 0 for the first half, and 1 for the second.
using HalfIndex = std::uint8_t;
/// The leading lines that a coordinate has on each side. It only guides choices, so it need not be
/// wide.
using Uses = std::array<LocalIndex, 2>;

struct Bisection {
  /// For each of this rank's lines.
  Buffer<HalfIndex> sides;
  /// About what each costs in a product, in cells, with its followers. Theirs are 0.
  Buffer<LocalIndex> loads;
  /// For each coordinate that is at home on this rank.
  Buffer<Uses> uses;
};

/// Collective. Cuts all ranks' lines into two sets that share few coordinates, with `first_share`
/// of the load in the first. The cells are at positions in `touched`, which has numbers under
/// `homes`.
///
/// Followers go with their leaders. It starts from the lines' order. In each round, every line asks
/// its coordinates where their other lines are, and those that are drawn most to the second side go
/// there. This is the Social Hash Partitioner (Kabiljo and others, 2017), with some rounds before
/// it in which hubs draw harder.
///
/// Cost for each round: one pass over the cells, and four bytes for a ghost there and back.
template <class T>
Bisection bisect(parallel::Comm comm, const parallel::Partition& homes,
                 const Buffer<Index>& touched, const SparseLines<T>& lines, double first_share);

}  // namespace blendspace::svd
