#include "input/pipes.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <map>

#include "core/error.hpp"
#include "core/pending_file.hpp"

namespace blendspace::input {
namespace {

using OwnedFile = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

// Each thread may be at a job of its own.
thread_local std::map<std::string, OwnedFile> copies;
thread_local bool pipes_are_refused = false;

std::string spelt_out(const std::string& path) { return path == "-" ? "/dev/stdin" : path; }

OwnedFile copy_of(const std::string& path) {
  const std::optional<int> descriptor = descriptor_named(path);
  const OwnedFile from(descriptor ? fdopen(dup(*descriptor), "r") : std::fopen(path.c_str(), "r"),
                       std::fclose);
  if (!from) fail("cannot read {}: {}; check the path", path, std::strerror(errno));
  const std::filesystem::path folder = std::filesystem::temp_directory_path();
  std::string name = folder / "blendspace-XXXXXX";
  OwnedFile to(fdopen(mkostemp(name.data(), O_CLOEXEC), "w"), std::fclose);
  bool is_sound = to && unlink(name.c_str()) == 0;
  std::vector<char> block(std::size_t{1} << 20);
  while (is_sound && std::feof(from.get()) == 0) {
    const std::size_t count = std::fread(block.data(), 1, block.size(), from.get());
    if (std::ferror(from.get()) != 0) fail("cannot read {}: {}", path, std::strerror(errno));
    is_sound = std::fwrite(block.data(), 1, count, to.get()) == count;
  }
  if (!is_sound || std::fflush(to.get()) != 0)
    fail("cannot keep a copy of the pipe {} in {}: {}; point TMPDIR at a folder with room", path,
         folder.string(), std::strerror(errno));
  return to;
}

}  // namespace

bool is_pipe(const std::string& path) {
  std::error_code ignored;
  const auto status = std::filesystem::status(spelt_out(path), ignored);
  return is_fifo(status) || is_socket(status);
}

std::string readable_path(const std::string& path) {
  std::string name = spelt_out(path);
  if (pipes_are_refused && (is_pipe(name) || name == "/dev/stdin"))
    fail("{} is a pipe, which only one rank could read; save it to a file, or run on one rank",
         path);
  if (!is_pipe(name)) return name;
  auto copy = copies.find(name);
  if (copy == copies.end()) copy = copies.emplace(name, copy_of(name)).first;
  return fmt::format("/proc/self/fd/{}", fileno(copy->second.get()));
}

PipeScope::PipeScope(int ranks) { pipes_are_refused = ranks > 1; }

PipeScope::~PipeScope() {
  copies.clear();
  pipes_are_refused = false;
}

}  // namespace blendspace::input
