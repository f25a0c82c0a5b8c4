#include "input/stream.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>

#include "core/error.hpp"
#include "core/strings.hpp"
#include "input/frame.hpp"
#include "input/pipes.hpp"

namespace blendspace::input {
namespace {

class RawStream : public Stream {
 public:
  RawStream(std::string path, Index offset)
      : path_(std::move(path)),
        offset_(offset),
        descriptor_(open(readable_path(path_).c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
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
    fail("cannot read {}: {}; check the path and its permissions", path_, std::strerror(errno));
  }

  std::string path_;
  Index offset_;
  int descriptor_;
};

class DecompressedStream : public Stream {
 public:
  DecompressedStream(const std::string& path, const Compression& compression)
      : members_(open_members(path, compression)) {
    members_->go_to(0, 1);
  }

  std::size_t read(char* to, std::size_t count) override {
    std::size_t done = members_->read(to, count);
    while (done < count && members_->next()) done += members_->read(to + done, count - done);
    return done;
  }
  Index position() const override { return members_->position(); }

 private:
  std::unique_ptr<Units> members_;
};

/// bgzip makes many small members, so a cut may fall between two. It ends a file with an empty one.
void require_bgzip_end(const std::string& path, std::string_view start) {
  using namespace std::string_view_literals;
  constexpr std::string_view empty_member =
      "\x1F\x8B\x08\x04\0\0\0\0\0\xFF\x06\0BC\x02\0\x1B\0\x03\0\0\0\0\0\0\0\0\0"sv;
  constexpr std::size_t fixed_header = 16;
  if (!start.starts_with(empty_member.substr(0, fixed_header))) return;
  const auto size = size_of(path);
  std::string end(empty_member.size(), '\0');
  RawStream(path, std::max<Index>(0, size - std::ssize(end))).read(end.data(), end.size());
  if (end != empty_member) fail_damaged(path, "bgzip's closing block is missing");
}

}  // namespace

std::unique_ptr<Stream> open_raw(const std::string& path, Index offset) {
  return std::make_unique<RawStream>(path, offset);
}

Index size_of(const std::string& path) {
  if (const Frame* frame = frame_at(path)) return frame->bytes_in(frame->total_rows);
  std::error_code error;
  const auto size = static_cast<Index>(std::filesystem::file_size(readable_path(path), error));
  if (error) fail("cannot read {}: {}; check the path", path, error.message());
  return size;
}

const Compression* compression_of(const std::string& path) {
  std::string start(32, '\0');
  start.resize(RawStream(path, 0).read(start.data(), start.size()));
  const bool is_text = std::ranges::all_of(start, [](unsigned char c) { return c >= '\t'; });
  for (const Compression& compression : compressions()) {
    const bool is_named_so = std::ranges::any_of(
        compression.extensions,
        [&](std::string_view extension) { return lower_ascii(path).ends_with(extension); });
    for (const std::string_view signature : compression.signatures) {
      // bzip2's signature is letters, with which a label may start too. A block size and the mark
      // of a block or of the end follow.
      const bool is_label = signature == "BZh" && !is_named_so && start.find("1AY&SY") != 4 &&
                            start.find("\x17rE8P") != 4;
      if (start.starts_with(signature) && !is_label) {
        require_bgzip_end(path, start);
        return &compression;
      }
      if (is_named_so && signature.starts_with(start)) fail_damaged(path, "it ends too soon");
    }
    // A browser may have unpacked it and kept the name.
    if (is_named_so && !is_text)
      fail_damaged(path, fmt::format("it is not valid {}", compression.name));
  }
  return nullptr;
}

std::unique_ptr<Stream> open_stream(const std::string& path) {
  const Compression* compression = compression_of(path);
  return compression != nullptr ? std::make_unique<DecompressedStream>(path, *compression)
                                : open_raw(path);
}

void require_text(const std::string& path, std::string_view start) {
  using namespace std::string_view_literals;
  const auto starts_with_any = [&](std::initializer_list<std::string_view> signatures) {
    return std::ranges::any_of(signatures,
                               [&](std::string_view each) { return start.starts_with(each); });
  };
  if (starts_with_any({"PK\x03\x04", "PAR1\x15", "\x89HDF", "\xD0\xCF\x11\xE0"}))
    fail("{} is a zip, spreadsheet, Parquet or HDF5 file; unpack it, or save it as CSV or TSV",
         path);
  // A tar header starts with a name that zeros fill up to 100 bytes, and then has an octal mode.
  constexpr std::size_t tar_block = 512;
  const bool is_tar =
      start.size() >= tar_block &&
      (start.substr(257, 6) == "ustar\0"sv || start.substr(257, 8) == "ustar  \0"sv ||
       (start[0] != '\0' && start.substr(98, 3) == "\0\0000"sv));
  if (is_tar || starts_with_any({"7z\xBC\xAF", "Rar!\x1A", "\x04\x22\x4D\x18", "\x1F\x9D"}))
    fail("{} is {} archive; unpack it, and name the files or the folder that you want", path,
         is_tar ? "a tar" : "an");
  if (starts_with_any({"\x1F\x8B", "\xFD\x37zXZ", "\x28\xB5\x2F\xFD"}))
    fail("{} is compressed twice; unpack it once", path);
  const bool has_wide_letters = start.size() >= 4 && ((start[0] == '\0') != (start[1] == '\0')) &&
                                (start[0] == '\0') == (start[2] == '\0') &&
                                (start[1] == '\0') == (start[3] == '\0');
  if (starts_with_any({"\xFF\xFE", "\xFE\xFF"}) || has_wide_letters)
    fail("{} is UTF-16 text; save it as UTF-8", path);
}

}  // namespace blendspace::input
