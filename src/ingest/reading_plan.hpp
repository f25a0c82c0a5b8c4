#pragma once

#include "input/shard_reader.hpp"
#include "parallel/arrays.hpp"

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

}  // namespace blendspace::ingest
