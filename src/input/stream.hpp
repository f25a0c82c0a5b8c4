#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "core/index.hpp"
#include "input/decoders.hpp"

namespace blendspace::input {

/// A file's bytes, decompressed if they are gzip, zstd, bzip2 or xz. Every member throws InputError
/// for a file that cannot be read, or that is damaged or cut short.
class Stream {
 public:
  virtual ~Stream() = default;
  /// Gives fewer bytes than were asked for only at the end.
  virtual std::size_t read(char* to, std::size_t count) = 0;
  /// How far into the file itself the reading has come.
  virtual Index position() const = 0;
  virtual bool is_compressed() const { return true; }
};

/// The file's bytes as they are, from `offset`.
std::unique_ptr<Stream> open_raw(const std::string& path, Index offset = 0);
std::unique_ptr<Stream> open_stream(const std::string& path);

/// The bytes of a file as it lies on the disk.
Index size_of(const std::string& path);

/// Null for a plain file.
const Compression* compression_of(const std::string& path);

/// @throws InputError if `start`, the first unpacked bytes of a file, show that it is no UTF-8
/// text.
void require_text(const std::string& path, std::string_view start);

}  // namespace blendspace::input
