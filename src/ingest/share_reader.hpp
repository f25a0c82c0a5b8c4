#pragma once

#include "ingest/source_reader.hpp"

namespace blendspace::ingest {

/// One pass over a source's files.
struct Pass {
  const std::string& name;
  const recipe::Reading& reading;
  const std::vector<input::ShardFile>& files;
  /// What every file must hold.
  model::Content content;
  bool has_text;
  const ReadOptions& options;
  bool may_share_turtle;
  /// For its checkpoints.
  std::string identity;
};

/// Collective. Each rank reads its shares of the files. All stop soon after one has failed.
void read_shares(parallel::Comm comm, const Pass& pass, Collector& collector, ReadReport& report);

/// Local. How a file is taken, in words.
std::string layout_of(const input::OpenShard& shard, const recipe::Reading& reading);

}  // namespace blendspace::ingest
