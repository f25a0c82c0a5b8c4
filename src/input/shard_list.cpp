#include <glob.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "core/pending_file.hpp"
#include "core/strings.hpp"
#include "input/pipes.hpp"
#include "input/shard_reader.hpp"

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

/// The files that a path stands for, sorted: itself, the matches of a glob, or all in a folder and
/// below it. Bookkeeping goes to `passed_over` instead: names that start with `.` or `_` or end in
/// `.crc`, and Blendspace's own checkpoints and temporary files.
/// @throws InputError if there are none.
std::vector<std::string> files_of(const std::string& path,
                                  std::vector<std::string>* passed_over = nullptr) {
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

std::string name_of(const std::string& file) { return fs::path(file).filename(); }

/// Whether a file that was found in a folder, or by a glob, is there for another purpose.
bool is_no_shard(const std::string& file, const recipe::Reading& reading, bool in_folder) {
  const std::string name = name_of(file);
  if (in_folder && reading.format != "files" &&
      (lower_ascii(name).starts_with("readme") || name.starts_with("LICENSE")))
    return true;
  std::vector<std::string> named{reading.vocabulary,   reading.row_labels, reading.column_labels,
                                 reading.relation_map, reading.names,      reading.stopwords};
  std::error_code ignored;
  for (const std::string_view suffix : {".rows.txt", ".columns.txt"}) {
    if (name.ends_with(suffix) && fs::exists(file.substr(0, file.size() - suffix.size()), ignored))
      return true;
  }
  return std::ranges::any_of(named, [&](const std::string& other) {
    return !other.empty() && fs::equivalent(file, other, ignored);
  });
}

/// Of a folder that is laid out as WordNet or as a BEIR data set, how the names of its shards
/// start.
std::string shard_prefix(const std::vector<std::string>& files) {
  const auto has = [&](std::string_view prefix) {
    return std::ranges::any_of(
        files, [&](const std::string& file) { return name_of(file).starts_with(prefix); });
  };
  if (has("data.noun")) return "data.";
  return has("corpus.jsonl") && has("queries.jsonl") ? "corpus.jsonl" : "";
}

/// Each file's name, with as many of its folders as tell it from the others.
void give_names(std::vector<ShardFile>& files) {
  std::vector<fs::path> folders;
  for (ShardFile& file : files) {
    file.name = name_of(file.path);
    folders.push_back(fs::absolute(file.path).lexically_normal().parent_path());
  }
  for (bool has_repeats = true; has_repeats;) {
    std::map<std::string, int> uses;
    for (const ShardFile& file : files) ++uses[file.name];
    has_repeats = false;
    for (std::size_t f = 0; f < files.size(); ++f) {
      if (uses[files[f].name] == 1 || !folders[f].has_filename()) continue;
      has_repeats = true;
      files[f].name = folders[f].filename() / files[f].name;
      folders[f] = folders[f].parent_path();
    }
  }
}

}  // namespace

std::vector<ShardFile> list_shards(const recipe::Reading& reading,
                                   std::vector<std::string>* passed_over) {
  std::vector<ShardFile> files;
  const auto normal = [](const std::string& file) { return fs::absolute(file).lexically_normal(); };
  std::set<fs::path> skipped;
  for (const std::string& file : reading.skipped) skipped.insert(normal(file));
  std::set<fs::path> seen;
  std::error_code ignored;
  for (const std::string& path : reading.paths) {
    const std::vector<std::string> found = files_of(path, passed_over);
    const std::string prefix = shard_prefix(found);
    const bool is_folder = fs::is_directory(path, ignored);
    for (const std::string& file : found) {
      if (skipped.contains(normal(file))) continue;
      if (!name_of(file).starts_with(prefix) ||
          (file != path && is_no_shard(file, reading, is_folder))) {
        if (passed_over != nullptr) passed_over->push_back(file);
        continue;
      }
      if (!seen.insert(normal(file)).second)
        fail("{} is given twice for one source, which would double its weights; name it once",
             file);
      files.push_back({file, is_folder ? fs::path(file).lexically_relative(path).string() : file,
                       size_of(file)});
    }
  }
  give_names(files);
  return files;
}

std::vector<std::string> files_behind(const std::vector<std::string>& paths) {
  std::vector<std::string> files;
  for (const std::string& path : paths) {
    if (path.empty() || is_pipe(path)) continue;
    try {
      for (const std::string& file : files_of(path))
        files.insert(files.end(), {file, file + ".rows.txt", file + ".columns.txt"});
    } catch (const InputError&) {
      continue;  // Whoever reads it will say so.
    }
  }
  return files;
}

}  // namespace blendspace::input
