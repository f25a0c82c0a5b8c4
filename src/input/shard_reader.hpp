#pragma once

#include <string>
#include <vector>

#include "input/format.hpp"

namespace blendspace::input {

struct ShardFile {
  std::string path;
  /// Its path below the folder that was given; the same as `path` for a file that was named.
  std::string short_name;
  Index bytes = 0;
  /// As `model::Shard::name`.
  std::string name;
};

/// Local. A source's files. Of a WordNet folder only the data files count, and of a BEIR folder the
/// corpus. What a folder has beside them goes to `passed_over`.
std::vector<ShardFile> list_shards(const recipe::Reading& reading,
                                   std::vector<std::string>* passed_over = nullptr);

/// Local. Every file that reading these paths may open, as far as they are there.
std::vector<std::string> files_behind(const std::vector<std::string>& paths);

/// A file is not shared out in parts smaller than this.
inline constexpr Index least_share = 256 << 10;

/// A file's format and its parser. Both are null for a file that holds nothing.
struct OpenShard {
  /// Local.
  OpenShard(const ShardFile& file, const recipe::Reading& reading, Numbering numbering = {},
            bool may_share_turtle = false);

  const Format* format = nullptr;
  std::unique_ptr<Parser> parser;
};

struct Walk {
  /// Told of each bad line, as `file:line: cause`. It may throw.
  std::function<void(const std::string&)> refuse;
  /// Called after each chunk with the file's bytes that are done; false stops the walk.
  std::function<bool(double)> go_on = [](double) { return true; };
  /// Called before that, where the sink has all lines up to the bookmark and no others. It is told
  /// how many lines the chunk had.
  std::function<void(const Bookmark&, Index)> passed = [](const Bookmark&, Index) {};
  Bookmark from = {};
  ChunkChannel* channel = nullptr;
};

/// Local. Runs a parser over its share of a file.
void walk(const ShardFile& file, Share share, Parser& parser, Sink& sink, const Walk& how);

/// Local. Gives all of a source's files to a sink, for sources that one process reads.
/// @throws InputError at the first bad line.
/// Doubts about how they are read are logged as warnings.
void read_alone(const recipe::Reading& reading, Sink& sink);

}  // namespace blendspace::input
