#pragma once

#include "svd/block/partitioning.hpp"

namespace blendspace::linalg {

/// A rank's lines in three lists, so that a product can work while rows are on the network. The
/// first and the last touch no coordinate of another node.
struct Shifts {
  Buffer<LocalIndex> while_fetching;
  Buffer<LocalIndex> between;
  Buffer<LocalIndex> while_returning;
};

/// Collective. The ranks of a node wait for each other after every shift, so they get shifts of
/// about one length. Each shift keeps the lines' `order`.
template <class T>
Shifts into_shifts(parallel::Comm comm, const Layout& layout, const Lines<T>& lines,
                   Buffer<LocalIndex> order);

}  // namespace blendspace::linalg
