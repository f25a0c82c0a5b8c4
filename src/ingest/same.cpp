#include "ingest/same.hpp"

#include <algorithm>

#include "core/log.hpp"
#include "core/strings.hpp"
#include "ingest/ingest.hpp"
#include "ingest/names.hpp"
#include "ingest/source_reader.hpp"
#include "input/review.hpp"
#include "parallel/join.hpp"

namespace blendspace::ingest {
namespace {

/// A pair's key has its two sides between line breaks, and a side its readings between tabs. Its
/// value is the number of its file and a mark, so that the latest sorts last.
constexpr char accepted = '1';
constexpr char rejected = '0';

std::pair<std::string_view, std::string_view> sides_of(std::string_view key) {
  return {key.substr(0, key.find('\n')), key.substr(key.find('\n') + 1)};
}

/// Collective. The label that each side stands for, or nothing.
StringTable looked_up(parallel::Comm comm, const StringTable& sides,
                      const Merges::Vocabulary& known) {
  StringTable candidates;
  std::vector<std::size_t> starts{0};
  for (std::size_t i = 0; i < sides.size(); ++i) {
    for (const std::string& reading : split(sides[i], '\t')) {
      const std::string own =
          reading.substr(reading.starts_with(known.prefix) ? known.prefix.size() : 0);
      candidates.push_back(own);
      candidates.push_back(spelling_of(own, known.reading));
    }
    starts.push_back(candidates.size());
  }
  const std::vector<bool> is_label = parallel::are_among(comm, known.labels, candidates);
  const StringTable aliased = parallel::first_values(comm, known.aliases, candidates);
  StringTable labels;
  for (std::size_t i = 0; i < sides.size(); ++i) {
    std::string_view found;
    for (std::size_t c = starts[i]; c < starts[i + 1] && found.empty(); ++c)
      found = is_label[c] ? candidates[c] : aliased[c];
    labels.push_back(found);
  }
  return labels;
}

/// Collective. Each label takes the least standing of its partners, and then that of the label
/// whose standing it has, until none changes. So a long chain takes few rounds.
StringPairs with_leaders(parallel::Comm comm, const StringPairs& links) {
  StringTable ends = links.keys;
  ends.append(links.values);
  const std::vector<bool> is_right = parallel::are_among(comm, links.values, ends);
  StringTable standings;
  for (std::size_t i = 0; i < ends.size(); ++i)
    standings.push_back(fmt::format("{:d}{}", is_right[i] ? 1 : 0, ends[i]));
  const auto leader_in = [](std::string_view standing) { return standing.substr(1); };
  for (bool has_changed = true; has_changed;) {
    StringPairs offers;
    for (std::size_t i = 0; i < ends.size(); ++i) {
      const std::string_view least =
          std::min(standings[i], standings[(i + links.size()) % ends.size()]);
      offers.push_back(ends[i], least);
      offers.push_back(leader_in(standings[i]), least);
    }
    const StringTable near = parallel::first_values(comm, offers, ends);
    StringTable next = parallel::first_values(comm, offers, respelt(near, leader_in));
    has_changed = comm.any(next != standings);
    standings = std::move(next);
  }
  StringPairs renamed;
  for (std::size_t i = 0; i < ends.size(); ++i) {
    if (leader_in(standings[i]) != ends[i]) renamed.push_back(ends[i], leader_in(standings[i]));
  }
  return renamed;
}

void merge_concepts(parallel::Comm comm, const Merges& merges, Records& records) {
  const StringTable before = records.labels;
  for (StringTable* labels :
       {&records.labels, &records.aliases.values, &records.senses.keys, &records.senses.values,
        &records.descriptions.keys, &records.attributes.keys})
    merges.apply(comm, *labels);
  for (std::size_t i = 0; i < before.size(); ++i) {
    if (before[i] != records.labels[i]) records.aliases.push_back(before[i], records.labels[i]);
  }
  // What linked the two labels says nothing of the one concept.
  for (Buffer<Record>& piece : records.pieces) {
    std::erase_if(piece, [&](const Record& record) {
      return records.content == model::Content::assertions &&
             records.labels[record.start] == records.labels[record.end] &&
             before[record.start] != before[record.end];
    });
  }
}

/// Collective. `group` are sources that share their labels. Returns which pairs it could place.
std::vector<bool> merge_within(parallel::Comm comm, const StringPairs& same,
                               std::span<Records* const> group, const recipe::Source& first,
                               const std::string& prefix) {
  StringTable labels;
  StringTable relations;
  StringPairs aliases;
  for (const Records* records : group) {
    labels.append(records->labels);
    relations.append(records->relations);
    aliases.append(records->aliases);
  }
  const Merges of_concepts(comm, same, {labels, aliases, first.reading, prefix}, false);
  const Merges of_relations(comm, same, {relations, {}, {}}, false);
  for (Records* records : group) {
    merge_concepts(comm, of_concepts, *records);
    of_relations.apply(comm, records->relations);
  }
  for (const Merges* merges : {&of_concepts, &of_relations}) {
    StringPairs distinct = merges->distinct;
    merges->apply(comm, distinct.keys);
    merges->apply(comm, distinct.values);
    for (std::size_t i = 0; i < distinct.size(); ++i) {
      const std::string own = merges == &of_concepts ? prefix : "";
      group.front()->distinct.push_back(
          own + std::string(std::min(distinct.keys[i], distinct.values[i])),
          own + std::string(std::max(distinct.keys[i], distinct.values[i])));
    }
  }
  std::vector<bool> is_found = of_concepts.is_found;
  for (std::size_t i = 0; i < is_found.size(); ++i)
    is_found[i] = is_found[i] || of_relations.is_found[i];
  return is_found;
}

void warn_of_unknown(parallel::Comm comm, const StringPairs& same,
                     const std::vector<bool>& is_found) {
  StringTable found;
  for (std::size_t i = 0; i < same.size(); ++i) {
    if (is_found[i]) found.push_back(same.keys[i]);
  }
  const std::vector<bool> is_placed = parallel::are_among(comm, found, same.keys);
  StringPairs lost = same;
  lost.keep_if([&](std::size_t i) { return !is_placed[i]; });
  Index count = 0;
  std::vector<std::string> least;
  parallel::for_each_key(comm, lost, [&](std::string_view key, Values /*marks*/) {
    if (count++ == 0 || key < least.front()) least.assign(1, std::string(key));
  });
  if ((count = comm.sum(count)) == 0) return;
  const std::string example = std::ranges::min(comm.all_gather(least));
  const auto [left, right] = sides_of(example);
  log::warn(fmt::format("--same has {} with a label that the sources lack, such as '{}' and '{}'",
                        counted(count, "pair"), text_of(left), text_of(right)));
}

}  // namespace

Index add_pairs(parallel::Comm comm, const recipe::Reading& reading, Records& records) {
  const std::string& path = reading.paths.front();
  const std::vector<model::Shard> shards = identify_shards(comm, {.paths = {path}});
  const auto add = [&, number = records.account.shards.size()](
                       std::string_view left, std::string_view right, bool is_true) {
    records.same.push_back(fmt::format("{}\n{}", left, right),
                           fmt::format("{:08}{}", number, is_true ? accepted : rejected));
  };
  bool are_statements = shards.size() != 1;
  comm.agree([&] { are_statements = are_statements || input::states_mappings(input::Head(path)); });
  const std::size_t earlier = records.same.size();
  Index unmarked = 0;
  if (are_statements) {
    const Records rows = read_pairs(comm, path, reading.max_bad_lines, "links");
    const Prefixes prefixes = prefixes_of(comm, rows.account);
    const auto side = [&](LocalIndex label) {
      return join(readings_of(rows.labels[label], prefixes), "\t");
    };
    rows.for_each([&](const Record& row) { add(side(row.start), side(row.end), row.weight > 0); });
  } else {
    comm.agree([&] {
      if (!comm.is_root()) return;
      const input::Review review = input::read_reviewed_pairs(path);
      for (const auto& [labels, is_true] : review.marked) add(labels[0], labels[1], is_true);
      unmarked = review.unmarked;
    });
  }
  Index same = 0;
  for (std::size_t i = earlier; i < records.same.size(); ++i)
    same += records.same.values[i].back() == accepted ? 1 : 0;
  same = comm.sum(same);
  const Index marked = comm.sum<Index>(records.same.size() - earlier);
  log::note(fmt::format("{}: {} the same, {} not, and {} blank or unsure, which are left", path,
                        counted(same, "pair is", "pairs are"), with_commas(marked - same),
                        with_commas(comm.sum(unmarked))));
  if (marked == 0) log::warn(fmt::format("no pair of {} is marked, so nothing is merged", path));
  records.account.shards.insert(records.account.shards.end(), shards.begin(), shards.end());
  return marked;
}

Merges::Merges(parallel::Comm comm, const StringPairs& same, const Vocabulary& known,
               bool keeps_unknown) {
  StringTable sides;
  for (std::size_t i = 0; i < same.size(); ++i) {
    sides.push_back(sides_of(same.keys[i]).first);
    sides.push_back(sides_of(same.keys[i]).second);
  }
  const StringTable found = looked_up(comm, sides, known);
  StringPairs marks;
  for (std::size_t i = 0; i < same.size(); ++i) {
    const auto label = [&](std::size_t at) {
      return found[at].empty() ? text_of(sides[at]) : found[at];
    };
    const auto [left, right] = std::pair(label(2 * i), label(2 * i + 1));
    is_found.push_back(!found[2 * i].empty() && !found[2 * i + 1].empty());
    if (left == right || !(is_found.back() || keeps_unknown)) continue;
    marks.push_back(fmt::format("{}\n{}", std::min(left, right), std::max(left, right)),
                    fmt::format("{}{}", same.values[i], left < right ? '<' : '>'));
  }
  StringPairs links;
  parallel::for_each_key(comm, marks, [&](std::string_view pair, Values sorted) {
    const auto [lesser, greater] = sides_of(pair);
    const std::string_view latest = sorted.back();
    if (latest[latest.size() - 2] == rejected) return distinct.push_back(lesser, greater);
    latest.back() == '<' ? links.push_back(lesser, greater) : links.push_back(greater, lesser);
  });
  renamed = with_leaders(comm, links);
}

void Merges::apply(parallel::Comm comm, StringTable& labels) const {
  if (comm.any(renamed.size() > 0)) rename_keys(comm, renamed.keys, renamed.values, labels);
}

void merge_the_same(parallel::Comm comm, const recipe::Recipe& recipe,
                    std::vector<Records>& sources) {
  StringPairs same;
  for (Records& records : sources) same.append(std::exchange(records.same, {}));
  if (!comm.any(same.size() > 0)) return;
  std::map<std::string, std::vector<Records*>> groups;
  for (std::size_t s = 0; s < sources.size(); ++s) {
    const std::string& name = recipe.sources[s].name;
    if (sources[s].content != model::Content::documents)
      groups[recipe.is_bridged(name) ? name + ":" : ""].push_back(&sources[s]);
  }
  std::vector<bool> is_found(same.size(), false);
  for (const auto& [prefix, group] : groups) {
    const std::vector<bool> here =
        merge_within(comm, same, group, recipe.sources[group.front() - sources.data()], prefix);
    for (std::size_t i = 0; i < here.size(); ++i) is_found[i] = is_found[i] || here[i];
  }
  warn_of_unknown(comm, same, is_found);
}

}  // namespace blendspace::ingest
