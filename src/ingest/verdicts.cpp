#include "ingest/verdicts.hpp"

#include "ingest/changes.hpp"
#include "ingest/ingest.hpp"
#include "ingest/names.hpp"
#include "input/review.hpp"
#include "parallel/join.hpp"

namespace blendspace::ingest {
namespace {

/// Local. The rows about this source's concepts, with the weight 1 or -1.
Records own_rows(const recipe::Recipe& recipe, const std::string& source, const std::string& path) {
  const auto keeper_of = [&](std::string_view label) {
    const std::string_view name = label.substr(0, label.find(':'));
    return name != label && recipe.is_bridged(name) ? name : "";
  };
  const std::string own = recipe.is_bridged(source) ? source : "";
  Records rows;
  for (const auto& [labels, is_true] : input::read_verdicts(path).marked) {
    if (keeper_of(labels[0]) != keeper_of(labels[2]) ||
        (keeper_of(labels[0]).empty() && std::ranges::all_of(recipe.sources, [&](const auto& each) {
           return recipe.is_bridged(each.name);
         })))
      fail("{}: '{}' and '{}' are not of one source; write both as SOURCE:label", path, labels[0],
           labels[2]);
    if (keeper_of(labels[0]) != own) continue;
    const std::size_t skipped = own.empty() ? 0 : own.size() + 1;
    rows.add({rows.add_label(labels[0].substr(skipped)),
              static_cast<LocalIndex>(rows.relations.size()),
              rows.add_label(labels[2].substr(skipped)), is_true ? 1.0 : -1.0});
    rows.relations.push_back(labels[1]);
  }
  return rows;
}

/// Collective. Each written label as the source's own records have it: an id, say, for a name.
/// `spell` brings two tables to what the model shows.
template <class Spell>
StringTable as_in_records(parallel::Comm comm, const StringTable& own, const StringTable& written,
                          const StringTable& respelt_written, Spell spell) {
  StringPairs shown_and_own{own, own};
  StringTable asked = written;
  asked.append(respelt_written);
  spell(shown_and_own.keys, asked);
  const StringTable found = parallel::first_values(comm, shown_and_own, asked);
  StringTable labels;
  for (std::size_t i = 0; i < written.size(); ++i) {
    const std::string_view other = found[written.size() + i];
    labels.push_back(!found[i].empty() ? found[i] : !other.empty() ? other : respelt_written[i]);
  }
  return labels;
}

}  // namespace

Index apply_verdicts(parallel::Comm comm, const recipe::Recipe& recipe, std::size_t source,
                     const recipe::Change& step, Records& records) {
  const std::string& name = recipe.sources[source].name;
  const recipe::Reading& reading = recipe.sources[source].reading;
  Records rows;
  comm.agree([&] {
    if (comm.is_root()) rows = own_rows(recipe, name, step.files.paths.front());
  });
  const auto count = comm.sum<Index>(rows.relations.size());
  if (count == 0) return 0;
  drop_unused(records);
  rows.labels = as_in_records(
      comm, records.labels, rows.labels,
      respelt(rows.labels,
              [&](std::string_view label) { return qualified_spelling(label, "", reading); }),
      [&](StringTable& own, StringTable& asked) {
        spell_as_concepts(comm, records, reading, name + ":", own, asked);
      });
  rows.relations = as_in_records(comm, records.relations, rows.relations, rows.relations,
                                 [&](StringTable& own, StringTable& asked) {
                                   spell_as_relations(comm, records, reading, own, asked);
                                 });
  const std::vector<model::Shard> shards = identify_shards(comm, {.paths = step.files.paths});
  rows.account = {.shards = shards, .used = count};
  if (!step.removes) {
    append(records, std::move(rows));
    return count;
  }
  for (Buffer<Record>& piece : rows.pieces) {
    for (Record& row : piece) row.weight = -row.weight;
  }
  const Index found = remove(comm, records, std::move(rows), reading, name + ":", recipe.symmetric,
                             Matching::with_sign)
                          .found;
  if (found > 0) count_removal(name, shards, found, records.account);
  return found;
}

}  // namespace blendspace::ingest
