#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/index.hpp"

namespace blendspace::input {

/// Unpacks one member of a compressed file: a gzip member, a bzip2 or xz stream, or a zstd frame.
class Decoder {
 public:
  enum class Outcome { going_on, ended, damaged };

  virtual ~Decoder() = default;
  /// Moves the starts of `from` and `to` past what it took and made.
  virtual Outcome decode(std::span<char>& from, std::span<char>& to) = 0;
  /// Makes ready for the next member.
  virtual void restart() = 0;
};

struct Compression {
  std::string_view name;
  /// What such a file starts with, and what its name may end in.
  std::vector<std::string_view> signatures;
  std::vector<std::string_view> extensions;
  std::unique_ptr<Decoder> (*make_decoder)();
  /// What any of its members starts with.
  std::string_view member_signature;
  /// Whether its specification lets zeros stand between members, and not just after the last.
  bool pads_between_members = false;
};

const std::vector<Compression>& compressions();

[[noreturn]] void fail_damaged(const std::string& path, std::string_view cause);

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

/// Where a CompressedRange can go on from: so many unpacked bytes after the start of a unit.
struct RangeMark {
  Index unit = -1;
  Index skipped = 0;
};

/// The whole lines of one byte range of a compressed file that `has_many_units`.
///
/// A range has the units that start in it. A line belongs to the range in which the line before it
/// ends. So a part drops its first line, and finishes its last from the units that follow.
class CompressedRange : public Stream {
 public:
  CompressedRange(const std::string& path, Index first, Index end, RangeMark from = {});

  std::size_t read(char* to, std::size_t count) override;
  Index position() const override { return std::min(units_->position(), end_); }

  /// The place of the line that starts `unread` bytes before the end of what was read.
  RangeMark mark(Index unread) const;

 private:
  std::size_t read_own(char* to, std::size_t count);
  std::size_t read_last_line(char* to, std::size_t count);
  void drop_first_line();

  std::unique_ptr<Units> units_;
  Index end_;
  bool is_past_its_own_ = false;
  bool has_ended_ = false;
  Index unpacked_ = 0;
  /// For each unit that was begun, the bytes unpacked before it and its start.
  std::vector<std::pair<Index, Index>> begun_;
};

}  // namespace blendspace::input
