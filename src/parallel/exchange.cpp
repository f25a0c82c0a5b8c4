#include "parallel/exchange.hpp"

#include <cstring>

#include "parallel/nodes.hpp"

namespace blendspace::parallel {
namespace {

template <class Start, class Byte>
void start_in_pieces(Start start, Comm comm, int rank, std::span<Byte> bytes,
                     std::vector<MPI_Request>& requests) {
  constexpr std::size_t largest_message = std::size_t{1} << 30;
  constexpr int tag = 1;
  for (std::size_t done = 0; done < bytes.size(); done += largest_message) {
    start(bytes.data() + done, static_cast<int>(std::min(largest_message, bytes.size() - done)),
          MPI_BYTE, rank, tag, comm.get(), &requests.emplace_back());
  }
}

}  // namespace

Counts incoming_counts(Comm comm, const Counts& outgoing) {
  Counts incoming(comm.size());
  MPI_Alltoall(outgoing.data(), 1, MPI_INT64_T, incoming.data(), 1, MPI_INT64_T, comm.get());
  return incoming;
}

void start_sending(Comm comm, int rank, std::span<const std::byte> bytes,
                   std::vector<MPI_Request>& requests) {
  start_in_pieces(MPI_Isend, comm, rank, bytes, requests);
  traffic().bytes += std::ssize(bytes);
  if (!Nodes::of(comm).is_here(rank)) traffic().bytes_between_nodes += std::ssize(bytes);
}

void start_receiving(Comm comm, int rank, std::span<std::byte> bytes,
                     std::vector<MPI_Request>& requests) {
  start_in_pieces(MPI_Irecv, comm, rank, bytes, requests);
}

void wait_for(std::vector<MPI_Request>& requests) {
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  requests.clear();
}

void exchange_bytes(Comm comm, std::size_t item_bytes, const void* items, const Counts& outgoing,
                    void* received, const Counts& incoming) {
  // Counting a message needs the nodes, which all ranks must find together.
  Nodes::of(comm);
  std::vector<MPI_Request> requests;
  const auto* from = static_cast<const std::byte*>(items);
  auto* to = static_cast<std::byte*>(received);
  for (int peer = 0; peer < comm.size(); ++peer) {
    const std::size_t out = outgoing[peer] * item_bytes;
    const std::size_t in = incoming[peer] * item_bytes;
    if (peer == comm.rank()) {
      if (out > 0) std::memcpy(to, from, out);
    } else {
      if (in > 0) start_receiving(comm, peer, {to, in}, requests);
      if (out > 0) start_sending(comm, peer, {from, out}, requests);
    }
    from += out;
    to += in;
  }
  wait_for(requests);
}

StringTable exchange(Comm comm, const StringTable& items, const Counts& outgoing,
                     const Counts& incoming) {
  Buffer<std::uint32_t> lengths(items.size());
  for (std::size_t i = 0; i < items.size(); ++i) lengths[i] = items[i].size();
  Counts bytes_out;
  Index first = 0;
  for (const Index count : outgoing) {
    bytes_out.push_back(static_cast<Index>(items.offsets[first + count] - items.offsets[first]));
    first += count;
  }
  StringTable received;
  received.bytes = exchange(comm, items.bytes.data(), bytes_out, incoming_counts(comm, bytes_out));
  received.offsets.reserve(total(incoming) + 1);
  for (const std::uint32_t length : exchange(comm, lengths.data(), outgoing, incoming)) {
    received.offsets.push_back(received.offsets.back() + length);
  }
  return received;
}

Route::Route(Comm comm, std::span<const int> destinations)
    : comm_(comm), outgoing_(comm.size(), 0), order_(destinations.size()) {
  for (const int rank : destinations) ++outgoing_[rank];
  Counts next(comm.size());
  std::exclusive_scan(outgoing_.begin(), outgoing_.end(), next.begin(), Index{0});
  for (std::size_t i = 0; i < destinations.size(); ++i) order_[next[destinations[i]]++] = i;
  incoming_ = incoming_counts(comm, outgoing_);
}

StringTable Route::send(const StringTable& items) const {
  StringTable grouped;
  for (const std::size_t i : order_) grouped.push_back(items[i]);
  return exchange(comm_, grouped, outgoing_, incoming_);
}

StringTable Route::reply(const StringTable& answers) const {
  const StringTable grouped = exchange(comm_, answers, incoming_, outgoing_);
  Buffer<std::size_t> place(order_.size());
  for (std::size_t i = 0; i < order_.size(); ++i) place[order_[i]] = i;
  StringTable result;
  for (const std::size_t i : place) result.push_back(grouped[i]);
  return result;
}

}  // namespace blendspace::parallel
