#include "ingest/shards.hpp"

#include <algorithm>
#include <filesystem>
#include <numeric>
#include <set>

#include "core/hash.hpp"
#include "core/random.hpp"
#include "core/strings.hpp"
#include "input/files.hpp"

namespace blendspace::ingest {

namespace fs = std::filesystem;

std::vector<ShardFile> list_shards(const recipe::Reading& reading) {
  std::vector<ShardFile> files;
  std::set<fs::path> seen;
  std::error_code ignored;
  for (const std::string& path : reading.paths) {
    std::vector<std::string> found = input::files_of(path);
    const auto name_of = [](const std::string& file) { return fs::path(file).filename().string(); };
    if (std::ranges::count(found, "data.noun", name_of) > 0)
      std::erase_if(found,
                    [&](const std::string& file) { return !name_of(file).starts_with("data."); });
    const bool is_folder = fs::is_directory(path, ignored);
    for (const std::string& file : found) {
      const auto is_it = [&](const std::string& other) {
        return !other.empty() && fs::equivalent(file, other, ignored);
      };
      // What an option names, and a folder's own notes, are no shards.
      const bool is_notes = is_folder &&
                            (lower_ascii(name_of(file)).starts_with("readme") ||
                             name_of(file).starts_with("LICENSE")) &&
                            reading.format != "files";
      if (file != path && (is_notes || is_it(reading.vocabulary) || is_it(reading.row_labels) ||
                           is_it(reading.column_labels)))
        continue;
      if (!seen.insert(fs::absolute(file).lexically_normal()).second)
        fail("{} is given twice for one source, which would double its weights; name it once",
             file);
      files.push_back({file, is_folder ? fs::path(file).lexically_relative(path).string() : file,
                       static_cast<Index>(fs::file_size(file, ignored))});
    }
  }
  return files;
}

std::vector<ShardFile> list_shards(parallel::Comm comm, const recipe::Reading& reading) {
  std::vector<std::string> names;
  std::vector<Index> sizes;
  comm.agree([&] {
    if (!comm.is_root()) return;
    for (const ShardFile& file : list_shards(reading)) {
      names.insert(names.end(), {file.path, file.short_name});
      sizes.push_back(file.bytes);
    }
  });
  names = comm.all_gather(names);
  std::vector<ShardFile> files;
  for (const Index bytes : comm.all_gather(sizes))
    files.push_back({names[2 * files.size()], names[2 * files.size() + 1], bytes});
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
    shards.push_back({files[f].path, files[f].bytes, fmt::format("{:016x}", hashes[f])});
  return shards;
}

std::vector<Assignment> assign(parallel::Comm comm, const std::vector<ShardFile>& files) {
  // A share must be longer than any header.
  constexpr Index least_share = 256 << 10;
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

OpenShard::OpenShard(const ShardFile& file, const recipe::Reading& reading, bool qualifies_ids) {
  const input::Head head(file.path);
  const Opening opening{head, reading,
                        qualifies_ids ? fs::path(file.short_name).filename().string() + ":" : "",
                        file.short_name};
  const bool is_document =
      reading.format == "files" || (reading.format == "auto" && formats::files.recognises(opening));
  constexpr std::size_t surely_whole = 100;
  if (head.lines.size() < surely_whole && !is_document &&
      std::ranges::all_of(head.lines, [](const std::string& line) {
        return trimmed(line).empty() || line.starts_with("# ");
      }))
    return;
  format = &format_of(opening);
  parser = format->open(opening);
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
    const OpenShard shard(file, reading, files.size() > 1);
    if (shard.parser)
      walk(file, {}, *shard.parser, sink,
           {[](const std::string& message) { throw InputError(message); }});
  }
}

}  // namespace blendspace::ingest
