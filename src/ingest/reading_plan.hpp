#pragma once

#include "input/shard_reader.hpp"
#include "parallel/comm.hpp"

/// A source's files, as the ranks share them out.
namespace blendspace::ingest {

/// Collective. `input::list_shards` on every rank, from the first rank's view.
std::vector<input::ShardFile> list_shards(parallel::Comm comm, const recipe::Reading& reading,
                                          std::vector<std::string>* passed_over = nullptr);

/// Collective. Each file with its hash. The ranks share out the files' blocks.
std::vector<model::Shard> identify(parallel::Comm comm, const std::vector<input::ShardFile>& files);

struct Assignment {
  int rank;
  std::size_t file;
  input::Share share;
};

/// Local. The work of so many ranks, in the order in which each is to do its own. Files go whole
/// where that balances, and are otherwise shared out. Of a frame, each rank reads its own part.
std::vector<Assignment> assign(const std::vector<input::ShardFile>& files, int ranks);

}  // namespace blendspace::ingest
