#include "input/stream.hpp"

#include <archive.h>
#include <fcntl.h>
#include <isa-l/igzip_lib.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "core/error.hpp"

namespace blendspace::input {
namespace {

constexpr std::size_t read_size = 64 << 10;

[[noreturn]] void fail_damaged(const std::string& path, std::string_view cause) {
  fail("{}: the compressed data is truncated or damaged ({}); copy or download the file again",
       path, cause);
}

class RawStream : public Stream {
 public:
  RawStream(std::string path, Index offset)
      : path_(std::move(path)),
        offset_(offset),
        descriptor_(open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
    if (descriptor_ < 0) fail_to_read();
  }
  RawStream(const RawStream&) = delete;
  RawStream& operator=(const RawStream&) = delete;
  ~RawStream() override { close(descriptor_); }

  std::size_t read(char* to, std::size_t count) override {
    std::size_t done = 0;
    while (done < count) {
      const ssize_t got = pread(descriptor_, to + done, count - done, offset_);
      if (got == 0) break;
      if (got < 0 && errno == EINTR) continue;
      if (got < 0) fail_to_read();
      done += got;
      offset_ += got;
    }
    return done;
  }
  Index position() const override { return offset_; }
  bool is_compressed() const override { return false; }

 private:
  [[noreturn]] void fail_to_read() const {
    if (errno == ESPIPE) fail("cannot read {}: it is a pipe; save it to a file first", path_);
    fail("cannot read {}: {}; check the path and its permissions", path_, std::strerror(errno));
  }

  std::string path_;
  Index offset_;
  int descriptor_;
};

/// ISA-L is three times as fast as zlib, and unlike libarchive it checks each member's CRC.
class GzipStream : public Stream {
 public:
  explicit GzipStream(const std::string& path) : path_(path), file_(path, 0), held_(read_size) {
    isal_inflate_init(&state_);
    state_.crc_flag = ISAL_GZIP;
  }

  std::size_t read(char* to, std::size_t count) override {
    std::size_t done = 0;
    while (done < count) {
      if (state_.avail_in == 0) {
        state_.next_in = reinterpret_cast<std::uint8_t*>(held_.data());
        state_.avail_in = file_.read(held_.data(), held_.size());
      }
      const bool starved = state_.avail_in == 0;
      if (state_.block_state == ISAL_BLOCK_FINISH) {
        if (starved) break;
        isal_inflate_reset(&state_);
        state_.crc_flag = ISAL_GZIP;
      }
      const std::size_t room = std::min<std::size_t>(count - done, 1 << 30);
      state_.next_out = reinterpret_cast<std::uint8_t*>(to + done);
      state_.avail_out = room;
      if (isal_inflate(&state_) < 0) fail_damaged(path_, "it is not valid gzip");
      done += room - state_.avail_out;
      if (starved && state_.avail_out == room && state_.block_state != ISAL_BLOCK_FINISH)
        fail_damaged(path_, "it ends too soon");
    }
    return done;
  }
  Index position() const override { return file_.position() - state_.avail_in; }

 private:
  std::string path_;
  RawStream file_;
  std::vector<char> held_;
  inflate_state state_{};
};

class ArchiveStream : public Stream {
 public:
  explicit ArchiveStream(const std::string& path)
      : path_(path), archive_(archive_read_new(), archive_read_free) {
    archive_read_support_filter_zstd(archive_.get());
    archive_read_support_filter_bzip2(archive_.get());
    archive_read_support_filter_xz(archive_.get());
    archive_read_support_format_raw(archive_.get());
    archive_read_support_format_empty(archive_.get());
    archive_entry* entry = nullptr;
    require(archive_read_open_filename(archive_.get(), path.c_str(), read_size));
    ended_ = require(archive_read_next_header(archive_.get(), &entry)) == ARCHIVE_EOF;
    if (archive_filter_count(archive_.get()) < 2) fail_damaged(path_, "it ends too soon");
  }

  std::size_t read(char* to, std::size_t count) override {
    std::size_t done = 0;
    while (done < count && !ended_) {
      const la_ssize_t got = require(archive_read_data(archive_.get(), to + done, count - done));
      ended_ = got == 0;
      done += got;
    }
    return done;
  }
  Index position() const override { return archive_filter_bytes(archive_.get(), -1); }

 private:
  la_ssize_t require(la_ssize_t status) const {
    if (status >= 0) return status;
    const char* cause = archive_error_string(archive_.get());
    fail_damaged(path_, cause != nullptr ? cause : "it ends too soon");
  }

  std::string path_;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
  bool ended_ = false;
};

}  // namespace

std::unique_ptr<Stream> open_raw(const std::string& path, Index offset) {
  return std::make_unique<RawStream>(path, offset);
}

std::unique_ptr<Stream> open_stream(const std::string& path) {
  using namespace std::string_view_literals;
  std::string magic(10, '\0');
  magic.resize(RawStream(path, 0).read(magic.data(), magic.size()));
  if (magic.starts_with("\x1F\x8B")) return std::make_unique<GzipStream>(path);
  const bool is_bzip2 =
      magic.starts_with("BZh") && (magic.ends_with("1AY&SY") || magic.ends_with("\x17rE8P\x90"));
  const bool is_zstd =
      magic.starts_with("\x28\xB5\x2F\xFD") || magic.starts_with("\x50\x2A\x4D\x18");
  if (is_bzip2 || is_zstd ||
      magic.starts_with("\xFD"
                        "7zXZ\0"sv))
    return std::make_unique<ArchiveStream>(path);
  if (magic.starts_with("PK\x03\x04") || magic.starts_with("PAR1\x15") ||
      magic.starts_with("\x89HDF")) {
    fail("{} is a zip, spreadsheet, Parquet or HDF5 file; unpack it, or save it as CSV or TSV",
         path);
  }
  if (magic.starts_with("\xFF\xFE") || magic.starts_with("\xFE\xFF"))
    fail("{} is UTF-16 text; save it as UTF-8", path);
  return open_raw(path);
}

}  // namespace blendspace::input
