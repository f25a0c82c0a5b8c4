#include "ingest/changes.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "core/log.hpp"
#include "core/strings.hpp"
#include "ingest/names.hpp"
#include "ingest/same.hpp"
#include "ingest/source_reader.hpp"

namespace blendspace::ingest {
namespace {

namespace fs = std::filesystem;
using model::Content;

/// A file that is named by itself is read as it would be in the source's folder.
std::string short_name_in(const recipe::Source& source, const input::ShardFile& file) {
  for (const std::string& path : source.reading.paths) {
    const fs::path below = fs::absolute(file.path).lexically_normal().lexically_relative(
        fs::absolute(path).lexically_normal());
    if (!below.empty() && *below.begin() != ".." && below != ".") return below;
  }
  return file.short_name == file.path ? fs::path(file.path).filename().string() : file.short_name;
}

SourceReader reader_for(parallel::Comm comm, const recipe::Source& source,
                        const recipe::Change& change, const Records& records) {
  recipe::Reading reading = change.reading(source.reading);
  const std::vector<model::Shard>& earlier = records.account.shards;
  const bool has_file_documents = std::ranges::count(earlier, "files", &model::Shard::format) > 0;
  std::vector<input::ShardFile> files = list_shards(comm, reading);
  std::set<std::string> taken;
  for (const model::Shard& shard : earlier) taken.insert(shard.name);
  for (input::ShardFile& file : files) {
    if (recipe::is_frame(file.path)) continue;
    // Prose is a document a file where its short name is not its path, and otherwise one a line.
    if (has_file_documents || reading.format == "files")
      file.short_name = short_name_in(source, file);
    if (file.short_name == file.path && has_file_documents) file.path = "./" + file.path;
    const std::string name = file.name;
    for (int copy = 2; !change.removes && taken.contains(file.name); ++copy)
      file.name = fmt::format("{} ({})", name, copy);
  }
  return {comm, source.name, std::move(reading), std::move(files)};
}

void warn_of_known_files(const std::string& source, const model::ReadAccount& before,
                         const model::ReadAccount& added) {
  for (const model::Shard& shard : added.shards) {
    const auto is_same = [&](const model::Shard& other) {
      return other.hash == shard.hash && other.bytes == shard.bytes;
    };
    if (shard.bytes == 0 || std::ranges::count_if(before.shards, is_same) <=
                                std::ranges::count_if(before.removals, is_same))
      continue;
    log::warn(fmt::format(
        "{} has the same bytes as {}, which source {} has already, so its records now count twice",
        shard.path, std::ranges::find_if(before.shards, is_same)->path, source));
  }
}

}  // namespace

Index last_number(parallel::Comm comm, const Records& records, bool transposed) {
  Index last = 0;
  const auto note = [&](std::string_view id) {
    if (id.find_first_not_of("0123456789") == std::string_view::npos)
      last = std::max(last, parse_integer(id).value_or(0));
  };
  std::vector<bool> is_item(records.labels.size(), false);
  records.for_each([&](const Record& cell) {
    is_item[records.content == Content::documents || transposed ? cell.end : cell.start] = true;
  });
  for (std::size_t i = 0; i < is_item.size(); ++i) {
    if (is_item[i]) note(records.labels[i]);
  }
  for (std::size_t d = 0; d < records.texts.size(); ++d) note(records.texts.keys[d]);
  return comm.max(last);
}

Index add_files(parallel::Comm comm, const recipe::Source& source, const recipe::Change& change,
                Records& records) {
  if (change.files.format == recipe::same_format) return add_pairs(comm, change.files, records);
  SourceReader reader = reader_for(comm, source, change, records);
  const Index last = records.content == Content::assertions
                         ? 0
                         : last_number(comm, records, change.files.transpose);
  // One file goes on counting where the source has stopped, as if its lines had been appended.
  const bool ids_by_file = reader.shard_count() > 1 || source.reading.ids == recipe::Ids::file ||
                           (last == 0 && source.reading.ids != recipe::Ids::number);
  Records added =
      reader.read({.ids_by_file = ids_by_file, .last_number = last, .earlier = &records});
  if (added.content != records.content || added.has_text() != records.has_text())
    fail(
        "the new files of source {} hold another kind of record than its old ones; give them "
        "another NAME, or set --format",
        source.name);
  const Index count = added.account.used;
  if (count == 0 && !comm.any(std::ranges::any_of(pair_tables, [&](const auto& table) {
        return (added.*table.second).size() > 0;
      })))
    log::warn(
        fmt::format("{} adds nothing to source {}", join(change.files.paths, ", "), source.name));
  if (change.files.has_details_alone()) {
    // The account is of assertions, and a detail that comes twice counts once.
    added.account = {.shards = std::move(added.account.shards)};
  } else {
    warn_of_known_files(source.name, records.account, added.account);
  }
  append(records, std::move(added));
  if (!source.reading.names.empty()) keep_best_names(comm, records.names);
  return count;
}

void count_removal(const std::string& source, std::span<const model::Shard> files, Index found,
                   model::ReadAccount& account) {
  account.used = std::max<Index>(0, account.used - found);
  account.removals.insert(account.removals.end(), files.begin(), files.end());
  log::note(fmt::format("{}: removed {}", source, counted(found, "record")));
}

Removed remove_files(parallel::Comm comm, const recipe::Source& source,
                     const recipe::Change& change, std::span<const std::string> symmetric,
                     Records& records) {
  Records removal;
  Records shape{.content = records.content};
  try {
    SourceReader reader = reader_for(comm, source, change, records);
    if (reader.content() != records.content)
      fail("{} holds another kind of record than source {}; set --format",
           join(change.files.paths, ", "), source.name);
    removal = reader.read({.ids_by_file = true, .removes = true});
    if (!reader.positions.empty() && records.content == Content::cells) {
      shape.labels = removal.labels;
      shape.pieces.push_back(std::move(reader.positions));
    }
  } catch (const InputError& error) {
    throw Unreadable(error.what());
  }

  const std::vector<model::Shard> shards = removal.account.shards;
  const Removed removed = remove(comm, records, std::move(removal), change.reading(source.reading),
                                 source.name + ":", symmetric);
  if (removed.found == 0) return removed;
  // A matrix keeps a row whose last cell has gone, as it would in a file without that cell.
  append(records, std::move(shape));
  // The account is of assertions.
  if (change.files.has_details_alone()) records.account.used += removed.found;
  count_removal(source.name, shards, removed.found, records.account);
  return removed;
}

}  // namespace blendspace::ingest
