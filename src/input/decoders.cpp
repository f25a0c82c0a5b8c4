#include "input/stream.hpp"

#include <bzlib.h>
#include <isa-l/igzip_lib.h>
#include <lzma.h>
#include <zstd.h>

#include <new>

#include "core/error.hpp"

namespace blendspace::input {
namespace {

using Bytes = std::span<char>;

/// Runs `step` on a library's stream that has zlib's four fields.
template <class State, class Step>
auto advance(State& state, Bytes& from, Bytes& to, Step step) {
  // Some of these count in 32 bits.
  const std::size_t room = std::min<std::size_t>(to.size(), 1 << 30);
  state.next_in = reinterpret_cast<decltype(state.next_in)>(from.data());
  state.avail_in = from.size();
  state.next_out = reinterpret_cast<decltype(state.next_out)>(to.data());
  state.avail_out = room;
  const auto status = step(&state);
  from = from.last(state.avail_in);
  to = to.subspan(room - state.avail_out);
  return status;
}

/// ISA-L is three times as fast as zlib.
class Gzip : public Decoder {
 public:
  Gzip() { isal_inflate_init(&state_); }
  Outcome decode(Bytes& from, Bytes& to) override {
    if (!is_past_header_) {
      const int status = read_header(from);
      if (status != ISAL_DECOMP_OK)
        return status == ISAL_END_INPUT && header_.size() < longest_header ? Outcome::going_on
                                                                           : Outcome::damaged;
      is_past_header_ = true;
      state_.crc_flag = ISAL_GZIP_NO_HDR_VER;
    }
    if (const int status = advance(state_, from, to, isal_inflate);
        status < 0 || status == ISAL_NEED_DICT)
      return Outcome::damaged;
    return state_.block_state == ISAL_BLOCK_FINISH ? Outcome::ended : Outcome::going_on;
  }
  void restart() override {
    is_past_header_ = false;
    header_.clear();
  }

 private:
  static constexpr std::size_t longest_header = 1 << 20;

  /// ISA-L loses a header's flags and CRC between two calls, so one that comes in pieces is read
  /// again from its start.
  int read_header(Bytes& from) {
    const bool is_in_pieces = !header_.empty();
    if (is_in_pieces) header_.append(from.data(), from.size());
    Bytes rest = is_in_pieces ? Bytes(header_) : from;
    Bytes no_room;
    isal_gzip_header fields{};
    isal_inflate_reset(&state_);
    const int status = advance(state_, rest, no_room, [&](inflate_state* state) {
      return isal_read_gzip_header(state, &fields);
    });
    if (status == ISAL_END_INPUT && !is_in_pieces) header_.assign(from.data(), from.size());
    from = from.last(status == ISAL_DECOMP_OK ? rest.size() : 0);
    return status;
  }

  inflate_state state_{};
  std::string header_;
  bool is_past_header_ = false;
};

class Bzip2 : public Decoder {
 public:
  Bzip2() { Bzip2::restart(); }
  ~Bzip2() override { BZ2_bzDecompressEnd(&state_); }
  Outcome decode(Bytes& from, Bytes& to) override {
    const int status = advance(state_, from, to, BZ2_bzDecompress);
    return status == BZ_OK           ? Outcome::going_on
           : status == BZ_STREAM_END ? Outcome::ended
                                     : Outcome::damaged;
  }
  void restart() override {
    BZ2_bzDecompressEnd(&state_);
    if (BZ2_bzDecompressInit(&state_, 0, 0) != BZ_OK) throw std::bad_alloc();
  }

 private:
  bz_stream state_{};
};

class Xz : public Decoder {
 public:
  Xz() { Xz::restart(); }
  ~Xz() override { lzma_end(&state_); }
  Outcome decode(Bytes& from, Bytes& to) override {
    const lzma_ret status =
        advance(state_, from, to, [](lzma_stream* state) { return lzma_code(state, LZMA_RUN); });
    return status == LZMA_OK           ? Outcome::going_on
           : status == LZMA_STREAM_END ? Outcome::ended
                                       : Outcome::damaged;
  }
  void restart() override {
    if (lzma_stream_decoder(&state_, UINT64_MAX, 0) != LZMA_OK) throw std::bad_alloc();
  }

 private:
  lzma_stream state_{};
};

class Zstd : public Decoder {
 public:
  Zstd() {
    if (!state_) throw std::bad_alloc();
    // Large dumps are compressed with --long, whose window the library refuses unless it is told.
    ZSTD_DCtx_setParameter(state_.get(), ZSTD_d_windowLogMax,
                           ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
  }
  Outcome decode(Bytes& from, Bytes& to) override {
    ZSTD_inBuffer in{from.data(), from.size(), 0};
    ZSTD_outBuffer out{to.data(), to.size(), 0};
    const std::size_t left = ZSTD_decompressStream(state_.get(), &out, &in);
    from = from.subspan(in.pos);
    to = to.subspan(out.pos);
    return ZSTD_isError(left) != 0 ? Outcome::damaged
           : left == 0             ? Outcome::ended
                                   : Outcome::going_on;
  }
  void restart() override {}

 private:
  std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> state_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

template <class D>
std::unique_ptr<Decoder> make() {
  return std::make_unique<D>();
}

/// That of a frame, and the sixteen of frames to be skipped, with which pzstd starts a file.
std::vector<std::string_view> zstd_signatures() {
  static const std::vector<std::string> skippable = [] {
    std::vector<std::string> all;
    for (char first = 0x50; first <= 0x5F; ++first)
      all.push_back(first + std::string("\x2A\x4D\x18"));
    return all;
  }();
  std::vector<std::string_view> signatures{"\x28\xB5\x2F\xFD"};
  signatures.insert(signatures.end(), skippable.begin(), skippable.end());
  return signatures;
}

}  // namespace

const std::vector<Compression>& compressions() {
  static const std::vector<Compression> all{
      {"gzip", {"\x1F\x8B"}, {".gz", ".bgz"}, make<Gzip>, "\x1F\x8B\x08"},
      {"bzip2", {"BZh"}, {".bz2"}, make<Bzip2>, "BZh"},
      {"xz", {"\xFD\x37zXZ"}, {".xz"}, make<Xz>, "\xFD\x37zXZ", true},
      {"zstd", zstd_signatures(), {".zst", ".zstd"}, make<Zstd>, "\x28\xB5\x2F\xFD"}};
  return all;
}

void fail_damaged(const std::string& path, std::string_view cause) {
  fail("{}: the compressed data is truncated or damaged ({}); copy or download the file again",
       path, cause);
}

}  // namespace blendspace::input
