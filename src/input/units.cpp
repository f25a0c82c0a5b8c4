#include "input/units.hpp"

#include <algorithm>
#include <vector>

#include "core/error.hpp"
#include "input/decoders.hpp"
#include "input/files.hpp"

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
      std::size_t found = read_size;
      for (const std::string_view signature : compression_.member_signatures)
        found = std::min(found, bytes.find(signature));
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

}  // namespace blendspace::input
