#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "ingest/read_report.hpp"
#include "ingest/reading_plan.hpp"

namespace blendspace::ingest {

/// What some files are read for.
struct ReadOptions {
  /// Whether rows and documents without names are `FILE:NUMBER`, and else which number they follow.
  bool ids_by_file = false;
  Index last_number = 0;
  /// What the source holds already, where these files add to it.
  const Records* earlier = nullptr;
  /// Whether they say what is to go. Then `positions` gets the zeros that only give a matrix its
  /// shape.
  bool removes = false;
  /// Where to save a long read, if anywhere, and the settings that shape it.
  parallel::ReadingCheckpoints* checkpoints = nullptr;
  std::string identity = {};
};

/// Reads one source's files across the ranks, and tells the user how. Every function is collective.
class SourceReader {
 public:
  /// Lists the shards, and learns from the first of them what the source holds.
  SourceReader(parallel::Comm comm, std::string name, recipe::Reading reading);
  /// For files whose names have been chosen already.
  SourceReader(parallel::Comm comm, std::string name, recipe::Reading reading,
               std::vector<input::ShardFile> files);

  model::Content content() const { return content_; }
  bool has_text() const { return has_text_; }
  /// A frame is quick to read again, and a saved reading would be a copy of it.
  bool has_frames() const {
    return std::ranges::any_of(files_, recipe::is_frame, &input::ShardFile::path);
  }
  std::size_t shard_count() const { return files_.size(); }

  /// The records as they are given, from which nothing is derived yet.
  /// @throws InputError if a shard cannot be read, or has too many bad lines.
  Records read(const ReadOptions& options);

  Buffer<Record> positions;

 private:
  void look_at_first_shard();
  Records read_once(const ReadOptions& options, bool may_share_turtle);
  void compare_layouts(model::ReadAccount& account);
  void sum_counts(model::ReadAccount& account);

  parallel::Comm comm_;
  std::string name_;
  recipe::Reading reading_;
  std::vector<input::ShardFile> files_;
  model::Content content_ = model::Content::assertions;
  bool has_text_ = false;
  /// What the first rank has said of the first shard.
  std::string first_layout_;
  std::vector<std::string> first_warnings_;
  ReadReport report_;
};

/// Collective. A file of two columns and an optional weight, as cells with labels as they are
/// written. It may be empty. With the format "links", they are as input/links.hpp has them.
Records read_pairs(parallel::Comm comm, const std::string& path, Index max_bad_lines,
                   const std::string& format = "cells");

}  // namespace blendspace::ingest
