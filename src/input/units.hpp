#pragma once

#include <memory>
#include <string>

#include "input/decoders.hpp"
#include "input/stream.hpp"

namespace blendspace::input {

/// A compressed file as a row of *units*, each of which can be unpacked without those before it:
/// the blocks of bzip2, the frames of zstd, the members of gzip and the streams of xz. Places are
/// bytes of the file itself. Every member throws InputError for damage.
class Units {
 public:
  virtual ~Units() = default;

  /// Moves to the first unit that starts in first..end, if there is one.
  virtual bool go_to(Index first, Index end) = 0;
  /// From the current unit. Gives 0 only when that is used up.
  virtual std::size_t read(char* to, std::size_t count) = 0;
  /// Moves on from a unit that is used up; false at the end of the file.
  virtual bool next() = 0;

  /// Of the current unit.
  virtual Index start() const = 0;
  /// How far the reading has come.
  virtual Index position() const = 0;
  /// Units are found by their first bytes. This fails unless `go_to(first, ...)` would find the
  /// current one, so that no line can be read twice or not at all.
  virtual void require_first_from(Index first) const = 0;
};

/// Takes each member as a unit. That of bzip2 is a whole stream, of many blocks.
std::unique_ptr<Units> open_members(const std::string& path, const Compression& compression);
/// With the smallest units that the format has. The file must be compressed.
std::unique_ptr<Units> open_units(const std::string& path);

/// Whether a compressed file has so many units that ranks can each unpack a range of it.
bool has_many_units(const std::string& path);

/// The blocks of a bzip2 file, of one stream or many. Each is checked against its own checksum.
std::unique_ptr<Units> open_bzip2_blocks(const std::string& path);

}  // namespace blendspace::input
