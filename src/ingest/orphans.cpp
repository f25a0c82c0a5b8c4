#include "ingest/changes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/hash.hpp"
#include "core/log.hpp"
#include "ingest/names.hpp"
#include "parallel/join.hpp"

namespace blendspace::ingest {
namespace {

constexpr std::string_view forgotten_mark = "forgotten";

std::string hash_of(std::string_view id) { return fmt::format("{:016x}", hash(text_of(id))); }

/// Collective. For each of `names`, whether `labels` has its id, or any name of that id.
std::vector<bool> are_mentioned(parallel::Comm comm, const StringPairs& names,
                                const StringTable& labels) {
  StringTable ids;
  for (const StringTable& spelt :
       {names.keys, respelt(names.keys, text_of), respelt(names.values, name_in)}) {
    const std::vector<bool> is_there = parallel::are_among(comm, labels, spelt);
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (is_there[i]) ids.push_back(names.keys[i]);
    }
  }
  return parallel::are_among(comm, ids, names.keys);
}

/// Collective.
void erase_keys(parallel::Comm comm, StringPairs& pairs, const StringTable& keys) {
  const std::vector<bool> goes = parallel::are_among(comm, keys, pairs.keys);
  pairs.keep_if([&](std::size_t i) { return !goes[i]; });
}

/// Collective. Returns the ids that have lost their names.
StringTable forget_names(parallel::Comm comm, const recipe::Reading& reading,
                         const StringTable& candidates, Records& records) {
  Records all{.names = records.names,
              .label_nodes = records.label_nodes,
              .literal_forms = records.literal_forms};
  follow_label_nodes(comm, all, reading);
  const std::vector<bool> was_used = are_mentioned(comm, all.names, candidates);
  const std::vector<bool> is_used = are_mentioned(comm, all.names, records.labels);
  all.names.keep_if([&](std::size_t i) { return was_used[i] && !is_used[i]; });

  StringPairs nodes = records.label_nodes;
  erase_keys(comm, records.names, all.names.keys);
  erase_keys(comm, records.label_nodes, all.names.keys);
  const std::vector<bool> stays =
      parallel::are_among(comm, records.label_nodes.values, nodes.values);
  nodes.keep_if([&](std::size_t i) { return !stays[i]; });
  erase_keys(comm, records.literal_forms, nodes.values);
  return std::move(all.names.keys);
}

/// Collective.
void forget_senses(parallel::Comm comm, recipe::Senses rule, const StringTable& candidates,
                   Records& records) {
  std::vector<StringPairs*> tables{&records.spelt_senses};
  // Under the other rules, the senses that a file lists make assertions of their own.
  if (rule == recipe::Senses::merge || rule == recipe::Senses::keep)
    tables.insert(tables.end(), {&records.senses, &records.aliases});
  for (StringPairs* table : tables) {
    if (!comm.any(table->size() > 0)) continue;
    const auto was_used = parallel::are_among(comm, respelt(candidates, text_of), table->values);
    const auto is_used = parallel::are_among(comm, respelt(records.labels, text_of), table->values);
    table->keep_if([&](std::size_t i) { return is_used[i] || !was_used[i]; });
  }
}

/// Collective. Leaves the hashes of the ids that are still without names and records.
void warn_of_returns(parallel::Comm comm, const std::string& source, Records& records) {
  if (!comm.any(records.orphans.size() > 0)) return;
  for (const StringPairs* named : {&records.names, &records.label_nodes})
    erase_keys(comm, records.orphans, respelt(named->keys, hash_of));
  const StringTable used = respelt(records.labels, hash_of);
  const std::vector<bool> is_back = parallel::are_among(comm, records.orphans.keys, used);
  std::vector<std::string> example;
  for (std::size_t i = 0; i < is_back.size() && example.empty(); ++i) {
    if (is_back[i]) example.emplace_back(text_of(records.labels[i]));
  }
  example = comm.all_gather(example);
  if (example.empty()) return;
  log::warn(fmt::format(
      "{}: some ids, such as '{}', are back without the names that were removed with their last "
      "records; add the statements that name them",
      source, std::ranges::min(example)));
  erase_keys(comm, records.orphans, used);
}

}  // namespace

void forget_orphans(parallel::Comm comm, const recipe::Source& source, Records& records) {
  StringTable candidates;
  records.orphans.keep_if([&](std::size_t i) {
    const bool is_earlier = records.orphans.values[i] == forgotten_mark;
    if (!is_earlier) candidates.push_back(records.orphans.keys[i]);
    return is_earlier;
  });
  warn_of_returns(comm, source.name, records);
  if (!comm.any(!candidates.empty())) return;
  forget_senses(comm, source.reading.senses, candidates, records);
  const std::vector<bool> is_used = parallel::are_among(comm, records.labels, records.ids.keys);
  records.ids.keep_if([&](std::size_t i) { return is_used[i]; });
  if (!comm.any(records.names.size() + records.label_nodes.size() > 0)) return;
  const StringTable ids = forget_names(comm, source.reading, candidates, records);
  for (std::size_t i = 0; i < ids.size(); ++i)
    records.orphans.push_back(hash_of(ids[i]), forgotten_mark);
  if (const auto count = comm.sum<Index>(static_cast<Index>(ids.size())); count > 0)
    log::note(fmt::format("{}: removed {} of ids that no record has any more", source.name,
                          counted(count, "name")));
}

}  // namespace blendspace::ingest
