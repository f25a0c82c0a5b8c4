#include "input/compressed_range.hpp"

#include <algorithm>

namespace blendspace::input {

CompressedRange::CompressedRange(const std::string& path, Index first, Index end, RangeMark from)
    : units_(open_units(path)), end_(end) {
  const bool goes_on = from.unit >= 0;
  has_ended_ = !units_->go_to(goes_on ? from.unit : first, end);
  if (has_ended_) return;
  begun_.emplace_back(0, units_->start());
  if (!goes_on && first > 0) drop_first_line();
  std::vector<char> passed(std::size_t{64} << 10);
  for (Index left = from.skipped; left > 0 && !has_ended_;)
    left -= static_cast<Index>(
        CompressedRange::read(passed.data(), std::min(left, std::ssize(passed))));
}

void CompressedRange::drop_first_line() {
  for (char letter = 0; letter != '\n' && !has_ended_;) has_ended_ = read_own(&letter, 1) == 0;
}

/// Gives 0 once the range's units are used up.
std::size_t CompressedRange::read_own(char* to, std::size_t count) {
  while (!is_past_its_own_) {
    if (const std::size_t got = units_->read(to, count); got > 0) {
      unpacked_ += static_cast<Index>(got);
      return got;
    }
    has_ended_ = !units_->next();
    is_past_its_own_ = has_ended_ || units_->start() >= end_;
    if (!is_past_its_own_ && units_->start() != begun_.back().second)
      begun_.emplace_back(unpacked_, units_->start());
    if (is_past_its_own_ && !has_ended_) units_->require_first_from(end_);
  }
  return 0;
}

std::size_t CompressedRange::read_last_line(char* to, std::size_t count) {
  std::size_t got = units_->read(to, count);
  const char* newline = std::find(to, to + got, '\n');
  has_ended_ = newline != to + got || (got == 0 && !units_->next());
  got = std::min<std::size_t>(got, newline - to + 1);
  unpacked_ += static_cast<Index>(got);
  return got;
}

std::size_t CompressedRange::read(char* to, std::size_t count) {
  std::size_t done = 0;
  while (done < count && !has_ended_) {
    done += is_past_its_own_ ? read_last_line(to + done, count - done)
                             : read_own(to + done, count - done);
  }
  return done;
}

RangeMark CompressedRange::mark(Index unread) const {
  if (begun_.empty()) return {};
  const Index offset = unpacked_ - unread;
  const auto& [before, unit] =
      *std::prev(std::ranges::upper_bound(begun_, offset, {}, &std::pair<Index, Index>::first));
  return {unit, offset - before};
}

}  // namespace blendspace::input
