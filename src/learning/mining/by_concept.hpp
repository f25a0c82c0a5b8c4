#pragma once

#include <algorithm>
#include <functional>
#include <iterator>
#include <numeric>
#include <optional>
#include <string>

#include "graph/blocks.hpp"
#include "learning/mining/mining.hpp"
#include "parallel/exchange.hpp"
#include "parallel/share_out.hpp"

/// What the miners share that go through all concepts.
namespace blendspace::learning {

/// A cost that is met at some *size*, such as that of a run.
struct SizedCost {
  std::size_t size;
  double cost;
};

/// Local, and the same on every rank. How far a miner can go within its budget, which grows as the
/// edges do. It estimates that from a sample of the edges, for each of which `cost_of(run, end)`
/// gives the edges that it has the miner look at. The sizes are taken in the order of `is_before`,
/// and the first that cannot be afforded is returned, if there is one.
std::optional<std::size_t> first_beyond_budget(
    const graph::Graph& graph, const std::function<SizedCost(const graph::Run&, Concept)>& cost_of,
    const std::function<bool(std::size_t, std::size_t)>& is_before);

/// Lists of rows, side by side.
template <class Row>
struct Lists {
  void end_list() {
    sizes.push_back(static_cast<std::uint32_t>(rows.size() - listed));
    listed = rows.size();
  }
  Buffer<std::uint64_t> starts() const {
    Buffer<std::uint64_t> all(sizes.size() + 1, 0);
    std::inclusive_scan(sizes.begin(), sizes.end(), all.begin() + 1, std::plus(), std::uint64_t{0});
    return all;
  }

  Buffer<std::uint32_t> sizes;
  Buffer<Row> rows;
  std::size_t listed = 0;
};

/// Collective. Calls `mine(concept, lists)` for each concept on some rank, and returns what they
/// added, in the order of the concepts and of the ranks.
template <class Row, class Mine>
Lists<Row> mine_by_concept(const Mining& mining, const std::string& activity, Mine mine) {
  struct Extent {
    Index block;
    std::size_t lists;
    std::size_t rows;
  };
  const parallel::Comm comm = mining.base.comm;
  const graph::Blocks blocks(mining.graph);
  const auto writers = parallel::Partition::even(comm, blocks.count());
  Lists<Row> mined;
  std::vector<Extent> extents;
  parallel::Counts lists_out(comm.size(), 0);
  parallel::Counts rows_out(comm.size(), 0);
  const auto mine_block = [&](Index block) {
    const Extent before{block, mined.sizes.size(), mined.rows.size()};
    const graph::Blocks::Block range = blocks[block];
    for (Concept each = range.first; each < range.end; ++each) mine(each, mined);
    extents.push_back({block, mined.sizes.size() - before.lists, mined.rows.size() - before.rows});
    lists_out[writers.owner(block)] += static_cast<Index>(extents.back().lists);
    rows_out[writers.owner(block)] += static_cast<Index>(extents.back().rows);
  };
  parallel::share_out(comm, activity, blocks.count(), mine_block,
                      [&](Index /*done*/) { mining.pause(); });

  // A rank's blocks ascend, so they are grouped by writer already.
  const Buffer<Extent> arrived = parallel::send_to(
      comm, extents, [&](const Extent& each) { return writers.owner(each.block); });
  mined.sizes = parallel::exchange(comm, mined.sizes.data(), lists_out,
                                   parallel::incoming_counts(comm, lists_out));
  mined.rows = parallel::exchange(comm, mined.rows.data(), rows_out,
                                  parallel::incoming_counts(comm, rows_out));
  std::vector<std::pair<Extent, Extent>> starts_and_extents(writers.size());
  for (Extent start{}; const Extent& extent : arrived) {
    starts_and_extents[extent.block - writers.begin()] = {start, extent};
    start = {0, start.lists + extent.lists, start.rows + extent.rows};
  }
  Lists<Row> ordered;
  ordered.rows.reserve(mined.rows.size());
  for (const auto& [start, extent] : starts_and_extents) {
    std::copy_n(mined.sizes.data() + start.lists, extent.lists, std::back_inserter(ordered.sizes));
    const Row* first = mined.rows.data() + start.rows;
    ordered.rows.insert(ordered.rows.end(), first, first + extent.rows);
  }
  return ordered;
}

}  // namespace blendspace::learning
