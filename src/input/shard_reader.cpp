#include "input/shard_reader.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "core/log.hpp"
#include "core/strings.hpp"
#include "input/files.hpp"
#include "input/pipes.hpp"

namespace blendspace::input {

namespace fs = std::filesystem;

namespace {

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

void walk_frame(const Frame& frame, Share share, Parser& parser, Sink& sink, const Walk& how) {
  const Index rows = frame.in_parts || share.index == 0 ? frame.rows() : 0;
  constexpr Index chunk_rows = 4096;
  for (Index first = 0; first < rows; first += chunk_rows) {
    const Index end = std::min(rows, first + chunk_rows);
    for (Index row = first; row < end; ++row) {
      try {
        parser.parse_row(frame, row, sink);
      } catch (const BadLine& bad) {
        how.refuse(place_of(frame.path(), frame.first_row + row + 1) + ": " + bad.what());
      }
    }
    how.passed({}, end - first);
    if (!how.go_on(static_cast<double>(frame.bytes_in(end)))) return;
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

OpenShard::OpenShard(const ShardFile& file, const recipe::Reading& reading, Numbering numbering,
                     bool may_share_turtle) {
  Head head(file.path);
  if (head.frame == nullptr) {
    head.separator =
        std::string_view("\0\t,;| ", 6).at(static_cast<std::size_t>(reading.separator));
  } else if (head.frame->total_rows == 0) {
    return;
  }
  const Opening opening{head,     reading, std::move(numbering), file.short_name, may_share_turtle,
                        file.name};
  const bool is_document =
      reading.format == "files" || (reading.format == "auto" && formats::files.recognises(opening));
  if (head.is_whole && !is_document && std::ranges::all_of(head.lines, [](const std::string& line) {
        return trimmed(line).empty() || line.starts_with("# ");
      }))
    return;
  format = &format_of(opening);
  parser = format->open(opening);
  // A share that starts inside a long preamble would take it for data, unless lines are counted.
  Index preamble_bytes = 0;
  for (Index i = 0; i < std::min(parser->preamble, std::ssize(head.lines)); ++i)
    preamble_bytes += std::ssize(head.lines[i]) + 2;
  parser->rules.numbered |= preamble_bytes >= least_share;
}

void walk(const ShardFile& file, Share share, Parser& parser, Sink& sink, const Walk& how) {
  if (const Frame* frame = frame_at(file.path)) return walk_frame(*frame, share, parser, sink, how);
  if (parser.by_lines) {
    Lines lines(file.path, share, parser.rules, how.from, how.channel);
    while (lines.next_chunk()) {
      Index count = 0;
      lines.for_each_in_chunk([&](std::string_view line) {
        ++count;
        if (lines.is_within(parser.preamble)) return;
        try {
          parser.parse(line, parser.rules.numbered ? lines.line_number() : 0, sink);
        } catch (const BadLine& bad) {
          how.refuse(fmt::format("{}:{}: {}", file.path, lines.line_number(), bad.what()));
        }
      });
      how.passed(lines.bookmark(), count);
      if (!how.go_on(lines.bytes_done())) return;
    }
  }
  parser.go_on = how.go_on;
  try {
    parser.finish(share, sink);
  } catch (const BadLine& bad) {
    how.refuse(fmt::format("{}: {}", file.path, bad.what()));
  }
}

void read_alone(const recipe::Reading& reading, Sink& sink) {
  const std::vector<ShardFile> files = list_shards(reading);
  for (const ShardFile& file : files) {
    const OpenShard shard(file, reading, {files.size() > 1 ? file.name + ":" : ""});
    if (!shard.parser) continue;
    for (const std::string& warning : shard.parser->warnings) log::warn(warning);
    walk(file, {}, *shard.parser, sink,
         {[](const std::string& message) { throw InputError(message); }});
  }
}

}  // namespace blendspace::input
