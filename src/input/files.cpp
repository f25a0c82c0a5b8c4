#include "input/files.hpp"

#include <glob.h>

#include <algorithm>
#include <filesystem>

#include "core/error.hpp"

namespace blendspace::input {
namespace {

namespace fs = std::filesystem;

bool is_bookkeeping(const fs::path& path) {
  const std::string name = path.filename();
  return name.starts_with('.') || name.starts_with('_') || name.ends_with(".crc");
}

void add_files(const fs::path& path, std::vector<std::string>& files) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (error) fail("cannot read {}: {}; check the path", path.string(), error.message());
  if (is_regular_file(status)) return files.push_back(path);
  if (!is_directory(status))
    fail("cannot read {}: it is a pipe or a device; save the data to a file first", path.string());
  for (const fs::directory_entry& entry : fs::directory_iterator(path, error)) {
    if (!is_bookkeeping(entry.path())) add_files(entry.path(), files);
  }
  if (error) fail("cannot list {}: {}; check its permissions", path.string(), error.message());
}

}  // namespace

std::vector<std::string> files_of(const std::string& path) {
  std::vector<std::string> files;
  std::error_code ignored;
  if (fs::exists(path, ignored) || path.find_first_of("*?[{") == std::string::npos) {
    add_files(path, files);
  } else {
    glob_t matches{};
    glob(path.c_str(), GLOB_BRACE, nullptr, &matches);
    const std::vector<std::string> found(matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
    globfree(&matches);
    for (const std::string& match : found) {
      if (!is_bookkeeping(match)) add_files(match, files);
    }
  }
  if (files.empty()) fail("there are no files in {}; check the path", path);
  std::ranges::sort(files);
  return files;
}

}  // namespace blendspace::input
