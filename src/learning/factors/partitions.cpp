#include "learning/factors/partitions.hpp"

#include <algorithm>
#include <utility>

#include "parallel/exchange.hpp"

namespace blendspace::learning {
namespace {

struct MovedRow {
  Concept concept_id;
  HeldPartitions::Row row;
};

/// The vectors move between owners and holders in slabs of so many, which bounds their copies.
constexpr Index moved_together = 1 << 16;

}  // namespace

HeldPartitions::HeldPartitions(parallel::Comm comm, const parallel::Partition& owners,
                               const FactorState& state, std::span<const float> masses,
                               Tournament tournament, Index round)
    : comm_(comm),
      owners_(owners),
      tournament_(tournament),
      width_(state.width),
      rows_((owners.total() + tournament.partitions() - 1) / tournament.partitions()),
      round_(round),
      held_(tournament.partitions()) {
  for (Index p = 0; p < tournament.partitions(); ++p) {
    if (holder(p, round) == comm.rank())
      held_[p] = {Buffer<float>(rows_ * width_), Buffer<Row>(rows_, Row{0, 0})};
  }
  const PageRecycling recycling;
  for (Index first = 0, most = comm.max(owners.size()); first < most; first += moved_together) {
    std::vector<MovedRow> moved;
    std::vector<int> holders;
    for (Index i = first; i < std::min(first + moved_together, owners.size()); ++i) {
      const auto concept_id = static_cast<Concept>(owners.begin() + i);
      moved.push_back({concept_id, {state.concept_squares[i], masses[i]}});
      holders.push_back(holder(tournament.partition_of(concept_id), round));
    }
    const parallel::Route route(comm, holders);
    const Buffer<float> vectors =
        route.send_rows(moved.empty() ? nullptr : &state.concepts[first * width_], width_);
    for (const float* next = vectors.data(); const auto& [concept_id, row] : route.send(moved)) {
      Held& held = held_[tournament.partition_of(concept_id)];
      held.rows[tournament.row_of(concept_id)] = row;
      std::copy_n(std::exchange(next, next + width_), width_,
                  &held.vectors[tournament.row_of(concept_id) * width_]);
    }
  }
}

void HeldPartitions::next_round() {
  std::vector<MPI_Request> requests;
  for (Index p = 0; p < tournament_.partitions(); ++p) {
    const int from = holder(p, round_);
    const int to = holder(p, round_ + 1);
    Held& held = held_[p];
    if (from != to && from == comm_.rank()) {
      parallel::start_sending(comm_, to, std::as_bytes(std::span(held.vectors)), requests);
      parallel::start_sending(comm_, to, std::as_bytes(std::span(held.rows)), requests);
    } else if (from != to && to == comm_.rank()) {
      held = {Buffer<float>(rows_ * width_), Buffer<Row>(rows_)};
      parallel::start_receiving(comm_, from, std::as_writable_bytes(std::span(held.vectors)),
                                requests);
      parallel::start_receiving(comm_, from, std::as_writable_bytes(std::span(held.rows)),
                                requests);
    }
  }
  parallel::wait_for(requests);
  ++round_;
  for (Index p = 0; p < tournament_.partitions(); ++p) {
    if (holder(p, round_) != comm_.rank()) held_[p] = {};
  }
}

void HeldPartitions::put_back(FactorState& state) const {
  const PageRecycling recycling;
  const Index step = std::max<Index>(1, moved_together * comm_.size() / tournament_.partitions());
  for (Index first = 0; first < rows_; first += step) {
    std::vector<MovedRow> moved;
    std::vector<int> owners;
    Buffer<float> vectors;
    for (Index p = 0; p < tournament_.partitions(); ++p) {
      for (Index row = first; row < std::min(first + step, std::ssize(held_[p].rows)); ++row) {
        if (held_[p].rows[row].mass == 0) continue;
        moved.push_back({static_cast<Concept>(tournament_.concept_at(p, row)), held_[p].rows[row]});
        owners.push_back(owners_.owner(moved.back().concept_id));
      }
    }
    vectors.resize(moved.size() * width_);
    for (std::size_t m = 0; m < moved.size(); ++m) {
      const Concept concept_id = moved[m].concept_id;
      std::copy_n(&held_[tournament_.partition_of(concept_id)]
                       .vectors[tournament_.row_of(concept_id) * width_],
                  width_, &vectors[m * width_]);
    }
    const parallel::Route route(comm_, owners);
    vectors = route.send_rows(vectors.data(), width_);
    for (const float* next = vectors.data(); const auto& [concept_id, row] : route.send(moved)) {
      const Index i = concept_id - owners_.begin();
      state.concept_squares[i] = row.squares;
      std::copy_n(std::exchange(next, next + width_), width_, &state.concepts[i * width_]);
    }
  }
}

}  // namespace blendspace::learning
