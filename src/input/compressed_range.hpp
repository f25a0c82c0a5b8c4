#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "input/units.hpp"

namespace blendspace::input {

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
