#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "input/lines.hpp"
#include "input/shard_reader.hpp"
#include "parallel/arrays.hpp"
#include "parallel/comm.hpp"

/// A source's files, as the ranks share them out.
namespace blendspace::ingest {

/// Collective. `input::list_shards` on every rank, from the first rank's view.
std::vector<input::ShardFile> list_shards(parallel::Comm comm, const recipe::Reading& reading,
                                          std::vector<std::string>* passed_over = nullptr);

/// Collective. Each file with its hash. The ranks share out the files' blocks.
std::vector<model::Shard> identify(parallel::Comm comm, const std::vector<input::ShardFile>& files);

/// One rank's share of one file, and how far it has come.
struct ReadTask {
  int rank;
  std::size_t file;
  input::Share share;
  input::Bookmark bookmark = {};
  bool is_done = false;
};

/// Local. The work of so many ranks, in the order in which each is to do its own. Files go whole
/// where that balances, and are otherwise shared out. Of a frame, each rank reads its own part.
std::vector<ReadTask> assign(const std::vector<input::ShardFile>& files, int ranks);

/// Who reads what of a source, and how far each has come.
class ReadingPlan {
 public:
  /// Local. With `saved`, the files are cut up as in the run that saved it, on any number of ranks.
  ReadingPlan(parallel::Comm comm, const std::vector<input::ShardFile>& files,
              const parallel::ArraySource* saved);

  /// Collective.
  void save(parallel::ArraySink& sink) const;

  bool is_mine(const ReadTask& task) const { return task.rank % comm_.size() == comm_.rank(); }
  /// The tasks of a scattered file by share, or none if its first share cannot scatter it in this
  /// run.
  std::vector<const ReadTask*> shares_of_scattered(const ReadTask& task) const;

  /// All ranks'. Only this rank's own move on.
  std::vector<ReadTask> tasks;

 private:
  parallel::Comm comm_;
  int planned_ranks_;
};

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
