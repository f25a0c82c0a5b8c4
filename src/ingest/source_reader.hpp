#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "ingest/collector.hpp"
#include "ingest/reading_plan.hpp"

namespace blendspace::ingest {

/// Of the bad lines.
inline constexpr std::size_t most_listed = 1000;
/// Thousands of shards may each have a layout or a doubt of their own.
inline constexpr std::size_t most_described = 5;

/// What one rank's reading has shown, beside the records.
struct ReadReport {
  explicit ReadReport(std::size_t files = 0) : met(files, 0), declared(files, -1) {}

  /// Collective.
  void save(parallel::ArraySink& sink) const;
  /// Local. Adds those of a rank of an earlier run.
  void restore(const parallel::PartSource& saved);

  Index lines = 0;
  Index refused = 0;
  bool is_numbered = false;
  bool needs_whole_files = false;
  std::vector<std::string> complaints;
  std::vector<std::string> warnings;
  /// For each file: the records that were met, and those declared.
  std::vector<Index> met;
  std::vector<Index> declared;
  /// For each file that this rank began: its number, format, layout and kind of header.
  std::vector<std::string> layouts;
};

/// What the user is told about a source, so that nothing is dropped or ignored in silence.

/// Local. `files` lie in the source's folder, and are not read.
void note_passed_over(const std::string& source, std::vector<std::string> files);

/// Collective. Logs the counts, and warns of what was probably not meant. Options that have found
/// nothing to act on are mentioned only if the files are `the_whole_source`.
void report_reading(parallel::Comm comm, const std::string& source, const recipe::Reading& reading,
                    const model::ReadAccount& account, const Collector& collector,
                    bool the_whole_source);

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
/// written. It may be empty. With the format "links", they are as `link_kind` has them.
Records read_pairs(parallel::Comm comm, const std::string& path, Index max_bad_lines,
                   const std::string& format = "cells");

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
