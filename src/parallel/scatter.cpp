#include "parallel/scatter.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "parallel/shared_window.hpp"

namespace blendspace::parallel {
namespace {

/// A page of the window starts with where each rank's rows lie in it.
using PageOffset = std::uint32_t;
constexpr std::size_t line_bytes = 64;
/// A rank hands rows to itself in pieces that stay in the nearest cache.
constexpr std::size_t own_piece_bytes = 16 << 10;

std::size_t in_parts(std::size_t count, std::size_t part) { return (count + part - 1) / part; }

std::size_t page_header_bytes(Comm node) {
  return in_parts(node.size() * sizeof(PageOffset), line_bytes) * line_bytes;
}

}  // namespace

void PendingMessages::progress() {
  int done = 0;
  MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &done, MPI_STATUSES_IGNORE);
}

void Scatter::End::list_peers(const Counts& counts) {
  std::size_t first = 0;
  for (int rank = 0; rank < std::ssize(counts); ++rank) {
    const auto count = static_cast<std::size_t>(counts[rank]);
    if (count > 0) peers.push_back({rank, first, count});
    first += count;
  }
}

Counts Scatter::End::counts(Comm comm) const {
  Counts all(comm.size(), 0);
  for (const Peer& peer : peers) all[peer.rank] = static_cast<Index>(peer.count);
  return all;
}

std::span<const LocalIndex> Scatter::End::slice(const Peer& peer, std::size_t round,
                                                std::size_t rounds) const {
  const std::size_t length = in_parts(peer.count, rounds);
  const std::size_t first = std::min(peer.count, round * length);
  return {rows.data() + peer.first + first, std::min(length, peer.count - first)};
}

Scatter::Scatter(Comm comm, std::span<const WantedRow> wanted, bool stays_on_node,
                 const std::function<Buffer<LocalIndex>(const Buffer<Index>&)>& to_held)
    : comm_(comm), nodes_(&Nodes::of(comm)) {
  Counts wanted_from(comm.size(), 0);
  for (const WantedRow& each : wanted) ++wanted_from[each.holder];
  Counts next(comm.size());
  std::exclusive_scan(wanted_from.begin(), wanted_from.end(), next.begin(), Index{0});
  Buffer<Index> rows(wanted.size());
  wanting_.rows.resize(wanted.size());
  for (const WantedRow& each : wanted) {
    wanting_.rows[next[each.holder]] = each.place;
    rows[next[each.holder]++] = each.row;
  }
  const Counts asked_by = incoming_counts(comm, wanted_from);
  holding_.rows = to_held(exchange(comm, rows.data(), wanted_from, asked_by));
  wanting_.list_peers(wanted_from);
  holding_.list_peers(asked_by);
  if (!stays_on_node) return;

  window_ = Nodes::of(comm).window();
  const auto own = static_cast<std::size_t>(wanted_from[comm.rank()]);
  std::array most{holding_.rows.size() - own, wanting_.rows.size() - own};
  nodes_->here().reduce_in_place(most, MPI_MAX);
  holding_.most_on_node = most[0];
  wanting_.most_on_node = most[1];
}

void Scatter::pass_to_self(Direction direction, std::size_t row_bytes, const Pack& pack,
                           const Unpack& unpack) const {
  const auto from = std::ranges::find(start(direction).peers, comm_.rank(), &Peer::rank);
  if (from == start(direction).peers.end()) return;
  const auto to = std::ranges::find(finish(direction).peers, comm_.rank(), &Peer::rank);
  const std::size_t piece_rows = in_parts(own_piece_bytes, row_bytes);
  const std::size_t pieces = in_parts(from->count, piece_rows);
  Buffer<std::byte> piece(piece_rows * row_bytes);
  for (std::size_t p = 0; p < pieces; ++p) {
    pack(start(direction).slice(*from, p, pieces), piece.data());
    unpack(finish(direction).slice(*to, p, pieces), piece.data());
  }
}

void Scatter::pass_by_window(Direction direction, std::size_t row_bytes, std::size_t page_rows,
                             const Pack& pack, const Unpack& unpack) const {
  const Comm node = nodes_->here();
  const std::size_t rounds = in_parts(start(direction).most_on_node, page_rows);
  for (std::size_t round = 0; round < rounds; ++round) {
    std::byte* page = window_->page_to_write();
    auto offset = static_cast<PageOffset>(page_header_bytes(node));
    for (const Peer& peer : start(direction).peers) {
      if (peer.rank == comm_.rank()) continue;
      const std::span rows = start(direction).slice(peer, round, rounds);
      std::memcpy(page + nodes_->place_of(peer.rank) * sizeof offset, &offset, sizeof offset);
      pack(rows, page + offset);
      offset += static_cast<PageOffset>(rows.size() * row_bytes);
      traffic().bytes += static_cast<Index>(rows.size() * row_bytes);
    }
    window_->flip();
    for (const Peer& peer : finish(direction).peers) {
      if (peer.rank == comm_.rank()) continue;
      const std::byte* written = window_->page_of(nodes_->place_of(peer.rank));
      std::memcpy(&offset, written + node.rank() * sizeof offset, sizeof offset);
      unpack(finish(direction).slice(peer, round, rounds), written + offset);
    }
  }
}

void Scatter::pass(Direction direction, std::size_t row_bytes, const Pack& pack,
                   const Unpack& unpack) const {
  if (row_bytes == 0) return;
  const Comm node = nodes_->here();
  // Rounding up may give each peer one row more than its share of a page.
  const Index page_rows =
      static_cast<Index>((SharedWindow::page_bytes - page_header_bytes(node)) / row_bytes) -
      node.size();
  if (window_ != nullptr && page_rows >= node.size()) {
    pass_to_self(direction, row_bytes, pack, unpack);
    return pass_by_window(direction, row_bytes, page_rows, pack, unpack);
  }
  PendingMessages pending;
  send(direction, row_bytes, pack, pending);
  pass_to_self(direction, row_bytes, pack, unpack);
  receive(direction, row_bytes, unpack, pending);
}

void Scatter::send(Direction direction, std::size_t row_bytes, const Pack& pack,
                   PendingMessages& pending) const {
  pending.incoming_.resize(finish(direction).rows.size() * row_bytes);
  pending.outgoing_.resize(start(direction).rows.size() * row_bytes);
  pending.requests_.clear();
  for (const Peer& peer : finish(direction).peers) {
    if (peer.rank == comm_.rank()) continue;
    start_receiving(comm_, peer.rank,
                    {&pending.incoming_[peer.first * row_bytes], peer.count * row_bytes},
                    pending.requests_);
  }
  for (const Peer& peer : start(direction).peers) {
    if (peer.rank == comm_.rank()) continue;
    std::byte* packed = &pending.outgoing_[peer.first * row_bytes];
    pack(start(direction).slice(peer), packed);
    start_sending(comm_, peer.rank, {packed, peer.count * row_bytes}, pending.requests_);
  }
}

void Scatter::receive(Direction direction, std::size_t row_bytes, const Unpack& unpack,
                      PendingMessages& pending) const {
  wait_for(pending.requests_);
  for (const Peer& peer : finish(direction).peers) {
    if (peer.rank != comm_.rank())
      unpack(finish(direction).slice(peer), &pending.incoming_[peer.first * row_bytes]);
  }
}

StringTable Scatter::fetch(const StringTable& held) const {
  StringTable packed;
  for (const LocalIndex row : holding_.rows) packed.push_back(held[row]);
  return exchange(comm_, packed, holding_.counts(comm_), wanting_.counts(comm_));
}

}  // namespace blendspace::parallel
