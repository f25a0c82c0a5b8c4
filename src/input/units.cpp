#include <algorithm>

#include "core/error.hpp"
#include "input/stream.hpp"

namespace blendspace::input {
namespace {

constexpr std::size_t read_size = 64 << 10;

/// Members one after another, and then nothing but zeros, with which tapes and some stores pad.
class Members : public Units {
 public:
  Members(std::string path, const Compression& compression)
      : path_(std::move(path)), compression_(compression), held_(read_size) {}

  bool go_to(Index first, Index end) override {
    Index at = first == 0 ? 0 : find_signature(first, end);
    while (at > 0 && at < end && !unpacks_from(at)) at = find_signature(at + 1, end);
    if (at < end) begin_at(at);
    return at < end;
  }

  std::size_t read(char* to, std::size_t count) override {
    std::span<char> room(to, count);
    while (!room.empty() && in_member_) {
      const bool starved = !refill();
      const std::size_t before = room.size();
      const Decoder::Outcome outcome = decoder_->decode(waiting_, room);
      if (outcome == Decoder::Outcome::damaged)
        fail_damaged(path_, fmt::format("it is not valid {}", compression_.name));
      in_member_ = outcome == Decoder::Outcome::going_on;
      if (in_member_ && starved && room.size() == before) fail_damaged(path_, "it ends too soon");
    }
    return count - room.size();
  }

  bool next() override {
    bool met_zeros = false;
    for (; refill() && waiting_.front() == '\0'; waiting_ = waiting_.subspan(1)) met_zeros = true;
    if (waiting_.empty()) return false;
    if (met_zeros && !compression_.pads_between_members) fail_damaged(path_, "it has a hole");
    decoder_->restart();
    // A frame that zstd is to skip holds no text and is never looked for, so it is no new unit.
    if (find_signature(position(), position() + 1) == position()) start_ = position();
    return in_member_ = true;
  }

  Index start() const override { return start_; }
  Index position() const override { return file_ ? file_->position() - std::ssize(waiting_) : 0; }

  void require_first_from(Index first) const override {
    Members other(path_, compression_);
    if (!other.go_to(first, start_ + 1) || other.start() != start_)
      fail(
          "{}: the members of this {} file cannot be told apart near byte {}, so it is damaged or "
          "very odd; copy it again, or read it on one rank",
          path_, compression_.name, start_);
  }

 private:
  void begin_at(Index at) {
    file_ = open_raw(path_, at);
    decoder_ = compression_.make_decoder();
    waiting_ = {};
    start_ = at;
    in_member_ = true;
  }

  /// False at the end of the file.
  bool refill() {
    if (waiting_.empty()) waiting_ = {held_.data(), file_->read(held_.data(), held_.size())};
    return !waiting_.empty();
  }

  /// The first place in first..end where a member may start, or else `end` or more.
  Index find_signature(Index first, Index end) const {
    constexpr std::size_t longest_signature = 8;
    std::string piece;
    for (; first < end; first += read_size) {
      piece.resize(std::min<std::size_t>(read_size, end - first) + longest_signature);
      const std::string_view bytes(piece.data(),
                                   open_raw(path_, first)->read(piece.data(), piece.size()));
      const std::size_t found = bytes.find(compression_.member_signature);
      if (found < read_size) return first + static_cast<Index>(found);
    }
    return end;
  }

  /// A signature also turns up by chance, but what follows it then does not unpack for long.
  bool unpacks_from(Index at) {
    constexpr std::size_t convincing_bytes = 256 << 10;
    std::vector<char> unpacked(convincing_bytes);
    begin_at(at);
    try {
      Members::read(unpacked.data(), unpacked.size());
    } catch (const InputError&) {
      return false;
    }
    return true;
  }

  std::string path_;
  const Compression& compression_;
  std::unique_ptr<Stream> file_;
  std::unique_ptr<Decoder> decoder_;
  std::vector<char> held_;
  std::span<char> waiting_;
  Index start_ = 0;
  bool in_member_ = false;
};

}  // namespace

std::unique_ptr<Units> open_members(const std::string& path, const Compression& compression) {
  return std::make_unique<Members>(path, compression);
}

std::unique_ptr<Units> open_units(const std::string& path) {
  const Compression& compression = *compression_of(path);
  return compression.name == "bzip2" ? open_bzip2_blocks(path) : open_members(path, compression);
}

bool has_many_units(const std::string& path) {
  constexpr Index largest_unit = 32 << 20;
  const Index size = size_of(path);
  return open_units(path)->go_to(size / 2, std::min(size, size / 2 + largest_unit));
}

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
