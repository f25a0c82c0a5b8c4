#pragma once

#include <algorithm>
#include <numeric>

#include "core/string_table.hpp"
#include "parallel/partition.hpp"

namespace blendspace::parallel {

/// A count for each rank.
using Counts = std::vector<Index>;

inline Index total(const Counts& counts) {
  return std::accumulate(counts.begin(), counts.end(), Index{0});
}

/// Collective. Given how much this rank sends to each, how much it receives from each.
Counts incoming_counts(Comm comm, const Counts& outgoing);

/// Local. Begin a transfer, cut to stay under MPI's count limit, and add it to `requests`. The
/// nodes of `comm` must be known already.
void start_sending(Comm comm, int rank, std::span<const std::byte> bytes,
                   std::vector<MPI_Request>& requests);
void start_receiving(Comm comm, int rank, std::span<std::byte> bytes,
                     std::vector<MPI_Request>& requests);
void wait_for(std::vector<MPI_Request>& requests);

/// Collective. Sends consecutive runs of `item_bytes`-sized items to each rank in turn, and
/// receives likewise.
void exchange_bytes(Comm comm, std::size_t item_bytes, const void* items, const Counts& outgoing,
                    void* received, const Counts& incoming);

/// Collective. `items` is grouped by destination; the result is grouped by sender.
template <class T>
Buffer<T> exchange(Comm comm, const T* items, const Counts& outgoing, const Counts& incoming,
                   std::size_t width = 1) {
  static_assert(std::is_trivially_copyable_v<T>);
  Buffer<T> received(total(incoming) * width);
  exchange_bytes(comm, sizeof(T) * width, items, outgoing, received.data(), incoming);
  return received;
}
StringTable exchange(Comm comm, const StringTable& items, const Counts& outgoing,
                     const Counts& incoming);

/// Collective. Gives `items` to the rank before this one, and takes those of the rank after it.
template <class T>
Buffer<T> ring_shift(Comm comm, const Buffer<T>& items) {
  const int before = (comm.rank() + comm.size() - 1) % comm.size();
  const int after = (comm.rank() + 1) % comm.size();
  Counts outgoing(comm.size(), 0);
  Counts incoming(comm.size(), 0);
  outgoing[before] = std::ssize(items);
  MPI_Sendrecv(&outgoing[before], 1, MPI_INT64_T, before, 0, &incoming[after], 1, MPI_INT64_T,
               after, 0, comm.get(), MPI_STATUS_IGNORE);
  return exchange(comm, items.data(), outgoing, incoming);
}

/// Collective. Moves rows of `width` numbers from one partition of the same total to another.
template <class T>
Buffer<T> repartition(Comm comm, const T* rows, const Partition& from, const Partition& to,
                      std::size_t width = 1) {
  Counts outgoing;
  Counts incoming;
  for (int r = 0; r < comm.size(); ++r) {
    outgoing.push_back(
        std::max<Index>(0, std::min(from.end(), to.end(r)) - std::max(from.begin(), to.begin(r))));
    incoming.push_back(
        std::max<Index>(0, std::min(to.end(), from.end(r)) - std::max(to.begin(), from.begin(r))));
  }
  return exchange(comm, rows, outgoing, incoming, width);
}

/// A delivery of items to any ranks, with a way back for the replies. Every member is collective.
class Route {
 public:
  /// `destinations[i]` is the rank that item i goes to.
  Route(Comm comm, std::span<const int> destinations);

  /// The items that arrive here, grouped by sender.
  template <class Range>
  auto send(const Range& items) const {
    Buffer<typename Range::value_type> grouped(order_.size());
    for (std::size_t i = 0; i < order_.size(); ++i) grouped[i] = items[order_[i]];
    return exchange(comm_, grouped.data(), outgoing_, incoming_);
  }
  StringTable send(const StringTable& items) const;
  /// For items of `width` numbers each.
  template <class T>
  Buffer<T> send_rows(const T* rows, std::size_t width) const {
    Buffer<T> grouped(order_.size() * width);
    for (std::size_t i = 0; i < order_.size(); ++i)
      std::copy_n(rows + order_[i] * width, width, &grouped[i * width]);
    return exchange(comm_, grouped.data(), outgoing_, incoming_, width);
  }

  /// Takes an answer for each item that arrived; gives one for each sent, in the original order.
  template <class Range>
  auto reply(const Range& answers) const {
    const auto grouped = exchange(comm_, answers.data(), incoming_, outgoing_);
    Buffer<typename Range::value_type> result(order_.size());
    for (std::size_t i = 0; i < order_.size(); ++i) result[order_[i]] = grouped[i];
    return result;
  }
  StringTable reply(const StringTable& answers) const;

 private:
  Comm comm_;
  Counts outgoing_;
  Counts incoming_;
  Buffer<std::size_t> order_;
};

/// Collective. Sends each item to `rank_of(item)`. Those that arrive are grouped by sender.
template <class Range, class RankOf>
auto send_to(Comm comm, const Range& items, RankOf rank_of) {
  std::vector<int> ranks;
  ranks.reserve(items.size());
  for (const auto& item : items) ranks.push_back(rank_of(item));
  return Route(comm, ranks).send(items);
}

}  // namespace blendspace::parallel
