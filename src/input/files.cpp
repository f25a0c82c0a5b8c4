#include "input/files.hpp"

#include <glob.h>

#include <algorithm>
#include <filesystem>

#include "core/error.hpp"
#include "core/pending_file.hpp"
#include "input/frame.hpp"
#include "input/pipes.hpp"

namespace blendspace::input {
namespace {

namespace fs = std::filesystem;

bool is_bookkeeping(const fs::path& path) {
  const std::string name = path.filename();
  return name.starts_with('.') || name.starts_with('_') || name.ends_with(".crc") ||
         name == "matrix.h5" || name == "state.h5" || is_pending_name(name);
}

void add_files(const fs::path& path, std::vector<std::string>& files,
               std::vector<std::string>* passed_over) {
  std::error_code error;
  const fs::file_status status = fs::status(readable_path(path), error);
  if (error) fail("cannot read {}: {}; check the path", path.string(), error.message());
  if (is_regular_file(status)) return files.push_back(path);
  if (!is_directory(status))
    fail("cannot read {}: it is a terminal or another device; name a file, or pipe the data in",
         path.string());
  for (const fs::directory_entry& entry : fs::directory_iterator(path, error)) {
    // Nobody may be writing to a pipe that merely lies in a folder, and it would be waited on.
    if (!is_bookkeeping(entry.path()) && !is_pipe(entry.path())) {
      add_files(entry.path(), files, passed_over);
    } else if (passed_over != nullptr) {
      passed_over->push_back(entry.path());
    }
  }
  if (error) fail("cannot list {}: {}; check its permissions", path.string(), error.message());
}

}  // namespace

Index size_of(const std::string& path) {
  if (const Frame* frame = frame_at(path)) return frame->bytes_in(frame->total_rows);
  std::error_code error;
  const auto size = static_cast<Index>(fs::file_size(readable_path(path), error));
  if (error) fail("cannot read {}: {}; check the path", path, error.message());
  return size;
}

std::vector<std::string> files_of(const std::string& path, std::vector<std::string>* passed_over) {
  if (frame_at(path) != nullptr) return {path};
  std::vector<std::string> files;
  std::error_code ignored;
  if (fs::exists(path, ignored) || path.find_first_of("*?[{") == std::string::npos) {
    add_files(path, files, passed_over);
  } else {
    glob_t matches{};
    glob(path.c_str(), GLOB_BRACE, nullptr, &matches);
    const std::vector<std::string> found(matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
    globfree(&matches);
    for (const std::string& match : found) {
      if (!is_bookkeeping(match)) {
        add_files(match, files, passed_over);
      } else if (passed_over != nullptr) {
        passed_over->push_back(match);
      }
    }
  }
  if (files.empty()) fail("there are no files in {}; check the path", path);
  std::ranges::sort(files);
  return files;
}

}  // namespace blendspace::input
