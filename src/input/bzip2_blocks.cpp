#include "input/stream.hpp"

#include <algorithm>
#include <bitset>

namespace blendspace::input {
namespace {

/// A stream is "BZh" and a digit, blocks, and an end. A block and an end each start with a mark and
/// a checksum, and need not start on a byte. Places here count bits, the highest of a byte first.
constexpr std::uint64_t block_mark = 0x314159265359;
constexpr std::uint64_t end_mark = 0x177245385090;
constexpr int mark_bits = 48;
constexpr int checksum_bits = 32;
constexpr Index header_bits = 32;
/// A block holds 900,000 bytes, which at worst grow a little.
constexpr Index longest_block_bytes = 2 << 20;

/// Some bytes of the file.
class Window {
 public:
  Window(const std::string& path, Index first_byte, Index length)
      : first_bit_(8 * first_byte), bytes_(length + spare_bytes, 0) {
    end_bit_ =
        first_bit_ +
        8 * static_cast<Index>(
                open_raw(path, first_byte)->read(reinterpret_cast<char*>(bytes_.data()), length));
  }

  Index end_bit() const { return end_bit_; }

  /// At most 56.
  std::uint64_t bits(Index first, int count) const {
    const std::uint8_t* from = &bytes_[(first - first_bit_) / 8];
    std::uint64_t word = 0;
    for (int i = 0; i < 8; ++i) word = word << 8 | from[i];
    return word << first % 8 >> (64 - count);
  }

  /// The first place from `first` on that has one of the marks, or else the end.
  Index find_mark(Index first) const {
    // However a mark is shifted, it covers the second and third byte whole.
    static const std::bitset<1 << 16> may_follow = [] {
      std::bitset<1 << 16> pairs;
      for (int shift = 0; shift < 8; ++shift) {
        for (const std::uint64_t mark : {block_mark, end_mark})
          pairs.set(mark >> (24 + shift) & 0xFFFF);
      }
      return pairs;
    }();
    for (Index bit = first / 8 * 8; bit + mark_bits <= end_bit_; bit += 8) {
      const std::uint8_t* bytes = &bytes_[(bit - first_bit_) / 8];
      if (!may_follow[bytes[1] << 8 | bytes[2]]) continue;
      for (Index at = std::max(bit, first); at < bit + 8; ++at) {
        if (bits(at, mark_bits) == block_mark || bits(at, mark_bits) == end_mark) return at;
      }
    }
    return end_bit_;
  }

 private:
  static constexpr Index spare_bytes = 24;

  Index first_bit_;
  Index end_bit_;
  std::vector<std::uint8_t> bytes_;
};

/// The bits first..end as a stream of one block, which the library can unpack.
std::string as_stream(const Window& window, Index first, Index end) {
  std::string stream = "BZh9";
  std::uint64_t waiting = 0;
  int waiting_bits = 0;
  const auto append = [&](std::uint64_t bits, int count) {
    waiting = waiting << count | bits;
    for (waiting_bits += count; waiting_bits >= 8; waiting_bits -= 8)
      stream.push_back(static_cast<char>(waiting >> (waiting_bits - 8)));
  };
  for (Index bit = first; bit < end; bit += mark_bits) {
    const auto count = static_cast<int>(std::min<Index>(mark_bits, end - bit));
    append(window.bits(bit, count), count);
  }
  // The checksum of such a stream is that of its block.
  append(end_mark, mark_bits);
  append(window.bits(first + mark_bits, checksum_bits), checksum_bits);
  append(0, 7);
  return stream;
}

class Blocks : public Units {
 public:
  explicit Blocks(std::string path) : path_(std::move(path)) {}

  bool go_to(Index first, Index end) override {
    if (first == 0) return begin_stream(0);
    for (Index bit = 8 * first; bit < 8 * end;) {
      const Window window(path_, bit / 8, longest_block_bytes);
      const Index mark = window.find_mark(bit);
      if (mark >= 8 * end) return false;
      if (mark == window.end_bit()) {
        if (window.end_bit() - bit < 8 * (longest_block_bytes - 1)) return false;
        bit = mark - mark_bits;
      } else if (window.bits(mark, mark_bits) == block_mark && unpack(mark)) {
        return true;
      } else {
        // If this was a damaged block, whoever reads the one before it will say so.
        bit = mark + 1;
      }
    }
    return false;
  }

  std::size_t read(char* to, std::size_t count) override {
    count = std::string_view(unpacked_).copy(to, count, given_);
    given_ += count;
    return count;
  }

  bool next() override { return begin_at_mark(end_bit_); }
  Index start() const override { return first_bit_ / 8; }
  Index position() const override { return end_bit_ / 8; }
  /// A block has passed its checksum by the time that it is found.
  void require_first_from(Index /*first*/) const override {}

 private:
  bool begin_stream(Index byte) {
    const std::unique_ptr<Stream> file = open_raw(path_, byte);
    std::string start(header_bits / 8, '\0');
    start.resize(file->read(start.data(), start.size()));
    if (start.starts_with("BZh")) return begin_at_mark(8 * byte + header_bits);
    // Only zeros may follow the last stream.
    for (; !start.empty(); start.resize(file->read(start.data(), start.size()))) {
      if (start.find_first_not_of('\0') != std::string::npos)
        fail_damaged(path_, "it is not valid bzip2");
      start.resize(longest_block_bytes);
    }
    return false;
  }

  bool begin_at_mark(Index bit) {
    const Index next_byte = (bit + mark_bits + checksum_bits + 7) / 8;
    const Window window(path_, bit / 8, next_byte - bit / 8);
    if (window.end_bit() < 8 * next_byte) fail_damaged(path_, "it ends too soon");
    if (window.bits(bit, mark_bits) == end_mark) return begin_stream(next_byte);
    if (!unpack(bit)) fail_damaged(path_, "it is not valid bzip2, or ends too soon");
    return true;
  }

  /// The block ends at the next mark, unless that lies among its bits by chance.
  bool unpack(Index bit) {
    for (const Index length : {longest_block_bytes / 8, longest_block_bytes}) {
      const Window window(path_, bit / 8, length);
      for (Index end = window.find_mark(bit + mark_bits); end < window.end_bit();
           end = window.find_mark(end + 1)) {
        if (!unpack_stream(as_stream(window, bit, end))) continue;
        first_bit_ = bit;
        end_bit_ = end;
        given_ = 0;
        return true;
      }
    }
    return false;
  }

  bool unpack_stream(std::string stream) {
    const std::unique_ptr<Decoder> decoder = compression_->make_decoder();
    std::span<char> from(stream);
    constexpr std::size_t step = 1 << 20;
    unpacked_.clear();
    for (;;) {
      unpacked_.resize(unpacked_.size() + step);
      std::span<char> room = std::span(unpacked_).last(step);
      const Decoder::Outcome outcome = decoder->decode(from, room);
      unpacked_.resize(unpacked_.size() - room.size());
      if (outcome != Decoder::Outcome::going_on || !room.empty())
        return outcome == Decoder::Outcome::ended;
    }
  }

  std::string path_;
  const Compression* compression_ = compression_of(path_);
  Index first_bit_ = 0;
  Index end_bit_ = 0;
  std::string unpacked_;
  std::size_t given_ = 0;
};

}  // namespace

std::unique_ptr<Units> open_bzip2_blocks(const std::string& path) {
  return std::make_unique<Blocks>(path);
}

}  // namespace blendspace::input
