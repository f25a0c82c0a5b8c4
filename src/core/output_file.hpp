#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/pending_file.hpp"

namespace blendspace {

/// Whether the path is a pipe, a device or an open descriptor such as /dev/stdout.
bool is_stream(const std::filesystem::path& path);

/// An output that is written from start to end. A file gets its name only at `commit`. A stream is
/// written as it stands, so `-o /dev/stdout >> log` appends. Every member throws InputError.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& target);

  void write(std::string_view bytes);
  void close();
  /// Apart from `close`, so that files which belong together are all whole before any is named.
  void commit();

 private:
  std::filesystem::path target_;
  std::optional<PendingFile> pending_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
};

void write_whole_file(const std::filesystem::path& target, std::string_view bytes);

/// Refuses an output that is one of the inputs, under any name or link.
/// @throws UsageError
void refuse_to_replace(const std::string& output, std::span<const std::string> inputs);

}  // namespace blendspace
