#include "ingest/reading_plan.hpp"

#include <cstring>
#include <thread>

#include "parallel/exchange.hpp"

namespace blendspace::ingest {
namespace {

constexpr int chunk_tag = 3;
/// The first share may be so many chunks ahead of each share.
constexpr std::size_t chunks_ahead = 3;

/// A message is this, and then the text.
struct Heading {
  Index first_line;
  Index position;
};

}  // namespace

void MpiChunkChannel::serve(std::vector<int> ranks, std::vector<Index> chunks_done,
                            std::function<bool(Index)> may_wait) {
  ranks_ = std::move(ranks);
  chunks_done_ = std::move(chunks_done);
  may_wait_ = std::move(may_wait);
}

bool MpiChunkChannel::wait_until(const std::function<bool()>& is_ready) const {
  while (may_wait_(position_)) {
    if (is_ready()) return true;
    std::this_thread::sleep_for(std::chrono::microseconds(50));
  }
  return false;
}

bool MpiChunkChannel::give(int share, input::Chunk chunk) {
  position_ = std::max(position_, chunk.position);
  const auto has_room = [&] {
    for (int has_left = 1; has_left != 0 && !under_way_.empty();) {
      MPI_Test(&under_way_.front().request, &has_left, MPI_STATUS_IGNORE);
      if (has_left != 0) under_way_.pop_front();
    }
    return under_way_.size() < chunks_ahead * ranks_.size();
  };
  // A share that was done in an earlier run never takes its end, so an end must not wait.
  if (!chunk.text.empty() && !wait_until(has_room)) return false;
  const Heading heading{chunk.first_line, chunk.position};
  Message& message =
      under_way_.emplace_back(Message{Buffer<char>(sizeof heading + chunk.text.size())});
  std::memcpy(message.bytes.data(), &heading, sizeof heading);
  std::ranges::copy(chunk.text, message.bytes.begin() + sizeof heading);
  MPI_Isend(message.bytes.data(), static_cast<int>(message.bytes.size()), MPI_BYTE, ranks_[share],
            chunk_tag, comm_.get(), &message.request);
  ++sent_[ranks_[share]];
  parallel::traffic().bytes += std::ssize(message.bytes);
  return true;
}

void MpiChunkChannel::receive(const MPI_Status& waiting) {
  int bytes = 0;
  MPI_Get_count(&waiting, MPI_BYTE, &bytes);
  taken_.resize(bytes);
  MPI_Recv(taken_.data(), bytes, MPI_BYTE, waiting.MPI_SOURCE, chunk_tag, comm_.get(),
           MPI_STATUS_IGNORE);
  ++received_;
}

input::Chunk MpiChunkChannel::take() {
  MPI_Status waiting;
  const auto has_come = [&] {
    int found = 0;
    MPI_Iprobe(ranks_.front(), chunk_tag, comm_.get(), &found, &waiting);
    return found != 0;
  };
  if (!wait_until(has_come)) return {};
  receive(waiting);
  Heading heading{};
  std::memcpy(&heading, taken_.data(), sizeof heading);
  position_ = heading.position;
  return {{taken_.data() + sizeof heading, taken_.size() - sizeof heading},
          heading.first_line,
          heading.position};
}

void MpiChunkChannel::drain() {
  for (const Index due = parallel::total(parallel::incoming_counts(comm_, sent_));
       received_ < due;) {
    MPI_Status waiting;
    MPI_Probe(MPI_ANY_SOURCE, chunk_tag, comm_.get(), &waiting);
    receive(waiting);
  }
  for (Message& message : under_way_) MPI_Wait(&message.request, MPI_STATUS_IGNORE);
  under_way_.clear();
}

}  // namespace blendspace::ingest
