#pragma once

#include <string>

namespace blendspace::input {

/// Readers look at a file's head, share it out and hash it, so they need to read it more than once.
/// A pipe is therefore copied to an unnamed temporary file when it is first met.

/// Whether the path is a pipe, or `-` or /dev/stdin with a pipe behind it.
bool is_pipe(const std::string& path);

/// The path to open: the same, or for a pipe that of its copy.
/// @throws InputError if pipes are refused, or the copy cannot be made.
std::string readable_path(const std::string& path);

/// For the span of one job. The copies go when it ends.
class PipeScope {
 public:
  /// A pipe reaches one process alone, so with several `ranks` it is refused.
  explicit PipeScope(int ranks);
  PipeScope(const PipeScope&) = delete;
  PipeScope& operator=(const PipeScope&) = delete;
  ~PipeScope();
};

}  // namespace blendspace::input
