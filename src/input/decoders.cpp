#include "input/decoders.hpp"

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
  Gzip() {
    isal_inflate_init(&state_);
    state_.crc_flag = ISAL_GZIP;
  }
  Outcome decode(Bytes& from, Bytes& to) override {
    if (const int status = advance(state_, from, to, isal_inflate);
        status < 0 || status == ISAL_NEED_DICT)
      return Outcome::damaged;
    return state_.block_state == ISAL_BLOCK_FINISH ? Outcome::ended : Outcome::going_on;
  }
  void restart() override {
    isal_inflate_reset(&state_);
    state_.crc_flag = ISAL_GZIP;
  }

 private:
  inflate_state state_{};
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
    // Large dumps are packed with --long, whose window the library refuses unless it is told.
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

}  // namespace

const std::vector<Compression>& compressions() {
  static const std::vector<Compression> all{
      {"gzip", {"\x1F\x8B"}, {".gz", ".bgz"}, make<Gzip>, {"\x1F\x8B\x08"}},
      {"bzip2", {"BZh"}, {".bz2"}, make<Bzip2>, {"BZh"}},
      {"xz", {"\xFD\x37zXZ"}, {".xz"}, make<Xz>, {"\xFD\x37zXZ"}, true},
      // The second is the frame with which pzstd and seekable files start.
      {"zstd",
       {"\x28\xB5\x2F\xFD", "\x50\x2A\x4D\x18"},
       {".zst", ".zstd"},
       make<Zstd>,
       {"\x28\xB5\x2F\xFD"}}};
  return all;
}

void fail_damaged(const std::string& path, std::string_view cause) {
  fail("{}: the compressed data is truncated or damaged ({}); copy or download the file again",
       path, cause);
}

}  // namespace blendspace::input
