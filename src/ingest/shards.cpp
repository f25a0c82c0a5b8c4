#include "ingest/shards.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <numeric>
#include <set>

#include "core/hash.hpp"
#include "core/log.hpp"
#include "core/random.hpp"
#include "core/strings.hpp"
#include "input/files.hpp"
#include "input/pipes.hpp"

namespace blendspace::ingest {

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
    const std::vector<std::string> found = input::files_of(path, passed_over);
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
                       input::size_of(file)});
    }
  }
  give_names(files);
  return files;
}

std::vector<ShardFile> list_shards(parallel::Comm comm, const recipe::Reading& reading,
                                   std::vector<std::string>* passed_over) {
  std::vector<std::string> names;
  std::vector<Index> sizes;
  comm.agree([&] {
    if (!comm.is_root()) return;
    for (const ShardFile& file : list_shards(reading, passed_over)) {
      names.insert(names.end(), {file.path, file.short_name, file.name});
      sizes.push_back(file.bytes);
    }
  });
  names = comm.all_gather(names);
  std::vector<ShardFile> files;
  auto next = names.begin();
  for (const Index bytes : comm.all_gather(sizes)) {
    files.push_back({next[0], next[1], bytes, next[2]});
    next += 3;
  }
  return files;
}

std::vector<std::string> files_behind(const std::vector<std::string>& paths) {
  std::vector<std::string> files;
  for (const std::string& path : paths) {
    if (path.empty() || input::is_pipe(path)) continue;
    try {
      for (const std::string& file : input::files_of(path))
        files.insert(files.end(), {file, file + ".rows.txt", file + ".columns.txt"});
    } catch (const InputError&) {
      continue;  // Whoever reads it will say so.
    }
  }
  return files;
}

std::vector<model::Shard> identify(parallel::Comm comm, const std::vector<ShardFile>& files) {
  constexpr Index block_bytes = 1 << 20;
  std::vector<std::uint64_t> hashes(files.size(), 0);
  comm.agree([&] {
    Buffer<char> block(block_bytes);
    Index turn = 0;
    for (std::size_t f = 0; f < files.size(); ++f) {
      for (Index offset = 0; offset < files[f].bytes; offset += block_bytes) {
        if (turn++ % comm.size() != comm.rank()) continue;
        hashes[f] +=
            mix(offset,
                hash({block.data(),
                      input::open_raw(files[f].path, offset)->read(block.data(), block.size())}));
      }
    }
  });
  comm.reduce_in_place(hashes);
  std::vector<model::Shard> shards;
  for (std::size_t f = 0; f < files.size(); ++f)
    shards.push_back(
        {files[f].path, files[f].bytes, fmt::format("{:016x}", hashes[f]), "", files[f].name});
  return shards;
}

/// A file is not shared out in parts smaller than this.
constexpr Index least_share = 256 << 10;

std::vector<Assignment> assign(parallel::Comm comm, const std::vector<ShardFile>& files) {
  std::vector<std::size_t> order(files.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t f) { return files[f].bytes; });
  Index total = 0;
  for (const ShardFile& file : files) total += file.bytes;
  const double fair = static_cast<double>(total) / comm.size();

  std::set<std::pair<Index, int>> loads;
  for (int rank = 0; rank < comm.size(); ++rank) loads.emplace(0, rank);
  std::vector<Assignment> mine;
  for (const std::size_t f : order) {
    const Index bytes = files[f].bytes;
    const double room =
        std::max(1.05 * fair - static_cast<double>(loads.begin()->first), 0.05 * fair + 1);
    const auto wanted = static_cast<Index>(std::ceil(static_cast<double>(bytes) / room));
    const auto count =
        static_cast<int>(std::clamp<Index>(std::min(wanted, bytes / least_share), 1, comm.size()));
    std::vector<std::pair<Index, int>> takers;
    takers.reserve(count);
    for (int index = 0; index < count; ++index)
      takers.push_back(loads.extract(loads.begin()).value());
    for (int index = 0; index < count; ++index) {
      if (takers[index].second == comm.rank()) mine.push_back({f, {index, count}});
      loads.emplace(takers[index].first + bytes / count + 1, takers[index].second);
    }
  }
  std::ranges::sort(mine, {}, &Assignment::file);
  return mine;
}

OpenShard::OpenShard(const ShardFile& file, const recipe::Reading& reading, Numbering numbering,
                     bool may_share_turtle) {
  input::Head head(file.path);
  head.separator = std::string_view("\0\t,;| ", 6).at(static_cast<std::size_t>(reading.separator));
  const Opening opening{head, reading, std::move(numbering), file.short_name, may_share_turtle};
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

Index walk(const ShardFile& file, input::Share share, Parser& parser, Sink& sink, const Walk& how) {
  Index count = 0;
  if (parser.by_lines) {
    input::Lines lines(file.path, share, parser.rules);
    while (lines.next_chunk()) {
      lines.for_each_in_chunk([&](std::string_view line) {
        ++count;
        if (lines.is_within(parser.preamble)) return;
        try {
          parser.parse(line, parser.rules.numbered ? lines.line_number() : 0, sink);
        } catch (const input::BadLine& bad) {
          how.refuse(fmt::format("{}:{}: {}", file.path, lines.line_number(), bad.what()));
        }
      });
      if (!how.go_on(lines.bytes_done())) return count;
    }
  }
  parser.go_on = how.go_on;
  try {
    parser.finish(share, sink);
  } catch (const input::BadLine& bad) {
    how.refuse(fmt::format("{}: {}", file.path, bad.what()));
  }
  return count;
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

}  // namespace blendspace::ingest
