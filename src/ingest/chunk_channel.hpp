#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "input/lines.hpp"
#include "parallel/comm.hpp"

namespace blendspace::ingest {

/// Carries a scattered file's chunks by messages. A rank has a share in one such file at most.
class MpiChunkChannel : public input::ChunkChannel {
 public:
  explicit MpiChunkChannel(parallel::Comm comm) : comm_(comm), sent_(comm.size(), 0) {}

  /// Local. For each share of the file, its rank and the chunks that it has read before. `may_wait`
  /// is told the position in the file before each chunk and while this rank waits, and says whether
  /// to go on.
  void serve(std::vector<int> ranks, std::vector<Index> chunks_done,
             std::function<bool(Index)> may_wait);

  bool give(int share, input::Chunk chunk) override;
  input::Chunk take() override;
  Index chunks_done(int share) const override { return chunks_done_[share]; }

  /// Collective. Takes what is still under way, so that no message outlives a read that has
  /// stopped.
  void drain();

 private:
  struct Message {
    Buffer<char> bytes;
    MPI_Request request = MPI_REQUEST_NULL;
  };
  bool wait_until(const std::function<bool()>& is_ready) const;
  void receive(const MPI_Status& waiting);

  parallel::Comm comm_;
  std::vector<int> ranks_;
  std::vector<Index> chunks_done_;
  std::function<bool(Index)> may_wait_;
  Index position_ = 0;
  std::deque<Message> under_way_;
  Buffer<char> taken_;
  /// Messages for each rank, and those that have come.
  std::vector<Index> sent_;
  Index received_ = 0;
};

}  // namespace blendspace::ingest
