#include "ingest/ingest.hpp"

#include <algorithm>
#include <deque>
#include <map>

#include "core/log.hpp"
#include "core/strings.hpp"
#include "ingest/changes.hpp"
#include "ingest/details.hpp"
#include "ingest/source_reader.hpp"
#include "ingest/verdicts.hpp"

namespace blendspace::ingest {
namespace {

void require_records(const recipe::Source& source, const model::ReadAccount& account) {
  if (account.used > 0) return;
  fail("source {} is empty: {} has no records{}", source.name, join(source.reading.paths, ", "),
       account.filtered > 0
           ? " that pass the filters; the log says which. Check --language, --relations and "
             "--exclude-relations, and that nodes come with their edges"
           : "; check the path and --format");
}

void warn_of_copies(const recipe::Source& source, const model::ReadAccount& account) {
  std::map<std::pair<std::string, Index>, const model::Shard*> seen;
  for (const model::Shard& shard : account.shards) {
    const auto [first, is_new] = seen.try_emplace({shard.hash, shard.bytes}, &shard);
    if (is_new || shard.format.empty() || shard.format == "files") continue;
    return log::warn(
        fmt::format("{} has the same bytes as {}, so its records count twice in source {}",
                    shard.path, first->second->path, source.name));
  }
}

void add_details(parallel::Comm comm, const recipe::Source& source, Records& records) {
  if (records.content != model::Content::assertions) return;
  for (const recipe::Change& step : detail_files(comm, source))
    add_files(comm, source, step, records);
  if (!source.reading.descriptions.empty() && !comm.any(records.descriptions.size() > 0))
    fail(
        "--descriptions {} describes nothing in source {}; give a file of labels and texts, or a "
        "predicate that the source has and --literals does not drop",
        source.reading.descriptions, source.name);
}

void replay_changes(parallel::Comm comm, const recipe::Recipe& recipe, std::size_t position,
                    Records& records) {
  const recipe::Source& source = recipe.sources[position];
  for (const recipe::Change& change : source.changes) {
    if (change.files.format == recipe::verdicts_format) {
      apply_verdicts(comm, recipe, position, change, records);
    } else if (!change.removes) {
      add_files(comm, source, change, records);
    } else if (remove_files(comm, source, change, recipe.symmetric, records).found == 0) {
      log::warn(fmt::format("source {} has nothing of what the recipe removes with {}", source.name,
                            join(change.files.paths, ", ")));
    }
  }
}

}  // namespace

std::vector<Records> read_sources(parallel::Comm comm, const recipe::Recipe& recipe,
                                  const std::vector<std::size_t>& positions,
                                  parallel::ReadingCheckpoints* checkpoints,
                                  const std::string& options) {
  // All paths are checked before any long read.
  std::deque<SourceReader> readers;
  std::size_t corpus_shards = 0;
  for (const std::size_t s : positions) {
    if (recipe.sources[s].reading.has_details_alone())
      fail<UsageError>("a file of {0} is no source by itself; give it with --{0} FILE",
                       recipe.sources[s].reading.format);
    for (const recipe::Change& step : detail_files(comm, recipe.sources[s]))
      list_shards(comm, step.files);
    const SourceReader& reader =
        readers.emplace_back(comm, recipe.sources[s].name, recipe.sources[s].reading);
    if (reader.content() == model::Content::documents) corpus_shards += reader.shard_count();
  }
  // Phrases, and concepts of several words, need the order of words, which no file may hold
  // unasked.
  const bool needs_order =
      recipe.has_topics() ||
      std::ranges::count(readers, model::Content::assertions, &SourceReader::content) > 0;
  std::vector<Records> read;
  for (SourceReader& reader : readers) {
    const recipe::Source& source = recipe.sources[positions[read.size()]];
    // The documents of all corpora share their ids, but two tables may be about the same rows.
    const std::size_t numbering_shards =
        reader.content() == model::Content::documents ? corpus_shards : reader.shard_count();
    const recipe::Ids ids = source.reading.ids;
    const bool may_save =
        !reader.has_frames() && (!needs_order || !reader.has_text() || source.reading.keep_text);
    Records& records = read.emplace_back(
        reader.read({.ids_by_file = ids == recipe::Ids::automatic ? numbering_shards > 1
                                                                  : ids == recipe::Ids::file,
                     .checkpoints = may_save ? checkpoints : nullptr,
                     .identity = options}));
    records.account.relation_map_hash = relation_map_hash(comm, source.reading);
    require_records(source, records.account);
    warn_of_copies(source, records.account);
    add_details(comm, source, records);
    replay_changes(comm, recipe, positions[read.size() - 1], records);
  }
  return read;
}

std::vector<model::Shard> identify_shards(parallel::Comm comm, const recipe::Reading& reading) {
  return identify(comm, list_shards(comm, reading));
}

model::ReadAccount identify_source(parallel::Comm comm, const recipe::Source& source,
                                   model::Content content) {
  model::ReadAccount account{.shards = identify_shards(comm, source.reading)};
  std::vector<recipe::Change> steps = source.changes;
  if (content == model::Content::assertions)
    std::ranges::copy(detail_files(comm, source), std::back_inserter(steps));
  for (const recipe::Change& change : steps)
    std::ranges::copy(identify_shards(comm, change.reading(source.reading)),
                      std::back_inserter(change.removes ? account.removals : account.shards));
  return account;
}

std::string relation_map_hash(parallel::Comm comm, const recipe::Reading& reading) {
  return reading.relation_map.empty()
             ? ""
             : identify_shards(comm, {.paths = {reading.relation_map}}).at(0).hash;
}

}  // namespace blendspace::ingest
