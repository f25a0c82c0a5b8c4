#include "ingest/changes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "core/interner.hpp"
#include "core/random.hpp"
#include "core/strings.hpp"
#include "ingest/collector.hpp"
#include "ingest/names.hpp"
#include "input/relation_rules.hpp"
#include "parallel/join.hpp"

namespace blendspace::ingest {
namespace {

using model::Content;

/// TextRows or documents, each on one rank, with a hash of what they hold as the key.
StringPairs by_contents(parallel::Comm comm, const Records& records, LocalIndex Record::*item,
                        bool with_names) {
  const auto other = item == &Record::start ? &Record::end : &Record::start;
  std::map<LocalIndex, std::uint64_t> sums;
  records.for_each([&](const Record& cell) {
    sums[cell.*item] += cell.weight == 0 ? 0
                                         : mix(hash(text_of(records.labels[cell.*other])),
                                               std::bit_cast<std::uint64_t>(cell.weight));
  });
  StringPairs parts;
  for (const auto& [label, sum] : sums) parts.push_back(records.labels[label], std::to_string(sum));
  for (std::size_t d = 0; d < records.texts.size(); ++d) {
    std::uint64_t sum = 0;
    for_each_listed_word(records.texts.values[d],
                         [&](std::string_view word, bool /*adjoins*/) { sum += hash(word); });
    parts.push_back(records.texts.keys[d], std::to_string(sum));
  }
  StringPairs items;
  parallel::for_each_key(comm, parts, [&](std::string_view id, Values of_ranks) {
    std::uint64_t sum = with_names ? hash(without_repeat_number(id)) : 0;
    for (const std::string_view part : of_ranks) sum += std::stoull(std::string(part));
    items.push_back(std::to_string(sum), id);
  });
  return items;
}

/// Gives each row or document of the removal the id of one with the same contents. Without such a
/// twin, a named one keeps its name.
void identify_by_contents(parallel::Comm comm, const Records& records, Records& removal,
                          bool transposed) {
  const auto item =
      records.content == Content::documents || transposed ? &Record::end : &Record::start;
  const bool is_named = !removal.account.numbered;
  constexpr char of_source = 's';
  constexpr char of_removal = 'r';
  StringPairs members;
  for (const auto& [side, from] :
       {std::pair<char, const Records*>(of_source, &records), {of_removal, &removal}}) {
    const StringPairs items = by_contents(comm, *from, item, is_named);
    // With its length in front, id 9 sorts before id 10.
    for (std::size_t i = 0; i < items.size(); ++i)
      members.push_back(items.keys[i],
                        fmt::format("{}{:08x}{}", side, items.values[i].size(), items.values[i]));
  }
  constexpr std::size_t id_start = 9;
  StringPairs twins;
  parallel::for_each_key(comm, members, [&](std::string_view /*contents*/, Values alike) {
    const auto first_of_source =
        std::ranges::find(alike, of_source, [](std::string_view member) { return member[0]; });
    for (auto gone = alike.begin(), held = first_of_source;
         gone != first_of_source && held != alike.end(); ++gone, ++held)
      twins.push_back(gone->substr(id_start), held->substr(id_start));
  });

  const auto renamed = [&](const StringTable& ids) {
    const StringTable found = parallel::first_values(comm, twins, ids);
    StringTable result;
    // No label has a line break, so one with it matches nothing.
    for (std::size_t i = 0; i < ids.size(); ++i)
      result.push_back(!found[i].empty() ? std::string(found[i])
                       : is_named        ? std::string(ids[i])
                                         : fmt::format("\r{}", ids[i]));
    return result;
  };
  removal.texts.keys = renamed(removal.texts.keys);
  const auto first_renamed = static_cast<LocalIndex>(removal.labels.size());
  removal.labels.append(renamed(removal.labels));
  for (Buffer<Record>& piece : removal.pieces) {
    for (Record& cell : piece) cell.*item += first_renamed;
  }
}

/// Given what is to go and what has gone, both with repeats and on any ranks.
Removed count_distinct(parallel::Comm comm, const StringTable& wanted, const StringTable& gone) {
  StringPairs marks;
  for (std::size_t i = 0; i < wanted.size(); ++i) marks.push_back(wanted[i], "wanted");
  for (std::size_t i = 0; i < gone.size(); ++i) marks.push_back(gone[i], "gone");
  Removed counts;
  parallel::for_each_key(comm, marks, [&](std::string_view /*record*/, Values values) {
    ++(values.front() == "gone" ? counts.found : counts.missing);
  });
  return {comm.sum(counts.found), comm.sum(counts.missing)};
}

Removed remove_documents(parallel::Comm comm, Records& records, const Records& removal) {
  StringTable ids = removal.texts.keys;
  std::vector<bool> is_listed(removal.labels.size(), false);
  removal.for_each([&](const Record& count) {
    if (!is_listed[count.end]) ids.push_back(removal.labels[count.end]);
    is_listed[count.end] = true;
  });

  StringTable gone;
  for (StringPairs* table :
       {&records.texts, &records.categories, &records.originals, &records.found_concepts}) {
    const std::vector<bool> goes = parallel::are_among(comm, ids, table->keys);
    for (std::size_t i = 0; i < goes.size() && table == &records.texts; ++i) {
      if (goes[i]) gone.push_back(table->keys[i]);
    }
    table->keep_if([&](std::size_t i) { return !goes[i]; });
  }
  const std::vector<bool> goes = parallel::are_among(comm, ids, records.labels);
  for (Buffer<Record>& piece : records.pieces) {
    std::erase_if(piece, [&](const Record& count) {
      if (goes[count.end]) gone.push_back(records.labels[count.end]);
      return goes[count.end];
    });
  }
  return count_distinct(comm, ids, gone);
}

/// Removes the pairs that `removal` has too, and notes them as `count_distinct` needs them.
/// `labels` are those that records still have.
void remove_pairs(parallel::Comm comm, StringPairs& pairs, const StringPairs& removal,
                  const StringTable& labels, StringTable& wanted, StringTable& gone) {
  const auto joined = [](const StringPairs& table) {
    StringTable both;
    for (std::size_t i = 0; i < table.size(); ++i)
      both.push_back(fmt::format("{}\n{}", table.keys[i], without_cut_mark(table.values[i])));
    return both;
  };
  const StringTable held = joined(pairs);
  const StringTable unwanted = joined(removal);
  const std::vector<bool> goes = parallel::are_among(comm, unwanted, held);
  StringTable cut;
  for (std::size_t i = 0; i < goes.size(); ++i) {
    if (goes[i]) gone.push_back(held[i]);
    if (goes[i] && is_cut(pairs.values[i])) cut.push_back(pairs.keys[i]);
  }
  if (comm.any(!cut.empty())) {
    const std::vector<bool> is_used = parallel::are_among(comm, labels, cut);
    comm.agree([&] {
      if (const auto used = std::ranges::find(is_used, true); used != is_used.end())
        fail(
            "'{}' has more names than a model keeps, so its next one is not known; take the name "
            "out of the source, and run `blendspace build`",
            text_of(cut[used - is_used.begin()]));
    });
  }
  wanted.append(unwanted);
  pairs.keep_if([&](std::size_t i) { return !goes[i]; });
}

/// Assertions and cells are compared as they would be spelt if both sides were one source, so that
/// `dog` meets a folded IRI, and "pain"@fr does not meet "pain"@en.
void remove_records(parallel::Comm comm, Records& records, Records& removal,
                    const recipe::Reading& reading, std::string_view prefix,
                    std::span<const std::string> symmetric, Matching matching, StringTable& wanted,
                    StringTable& gone) {
  StringTable spelt = records.labels;
  StringTable relations = records.relations;
  spell_as_concepts(comm, records, reading, prefix, spelt, removal.labels);
  spell_as_relations(comm, records, reading, relations, removal.relations);
  const bool has_relations = records.content == Content::assertions;
  std::set<std::string_view> both_ways;
  // This rank may hold the one table's relations and not the other's.
  for (const StringTable* table : {&relations, &removal.relations}) {
    for (std::size_t r = 0; r < table->size(); ++r) {
      if (input::is_named_among(symmetric, (*table)[r])) both_ways.insert((*table)[r]);
    }
  }
  const auto is_symmetric = [&](const Record& record, const StringTable& of_relations) {
    return has_relations && both_ways.contains(of_relations[record.relation]);
  };
  const auto key_of = [&](Record record, const StringTable& of_labels,
                          const StringTable& of_relations) {
    if (is_symmetric(record, of_relations) && of_labels[record.end] < of_labels[record.start])
      std::swap(record.start, record.end);
    return fmt::format("{}\n{}\t{}{}", of_labels[record.start],
                       has_relations ? of_relations[record.relation] : "", of_labels[record.end],
                       matching == Matching::with_sign && record.weight < 0 ? "\tdenied" : "");
  };

  // Each rank learns of the removed records that start with one of its own labels.
  StringPairs by_start;
  removal.for_each([&](const Record& record) {
    const std::string key = key_of(record, removal.labels, removal.relations);
    by_start.push_back(removal.labels[record.start], key);
    if (is_symmetric(record, removal.relations))
      by_start.push_back(removal.labels[record.end], key);
  });
  wanted.append(by_start.values);
  const StringTable lists =
      parallel::join_by_key(comm, by_start, spelt, [](std::string_view /*start*/, Values keys) {
        return fmt::format("{}", fmt::join(keys, "\f"));
      });
  Interner unwanted;
  for (std::size_t i = 0; i < lists.size(); ++i) {
    if (lists[i].empty()) continue;
    for (const std::string& key : split(lists[i], '\f')) unwanted.add(key);
  }
  for (Buffer<Record>& piece : records.pieces) {
    std::erase_if(piece, [&](const Record& record) {
      if (lists[record.start].empty()) return false;
      const std::string key = key_of(record, spelt, relations);
      if (unwanted.find(key) == Interner::vacant) return false;
      gone.push_back(key);
      for (const LocalIndex label : {record.start, record.end})
        records.orphans.push_back(records.labels[label], "");
      return true;
    });
  }
}

}  // namespace

Removed remove(parallel::Comm comm, Records& records, Records removal,
               const recipe::Reading& reading, std::string_view prefix,
               std::span<const std::string> symmetric, Matching matching) {
  if (removal.account.numbered || removal.account.shards.front().format == "table")
    identify_by_contents(comm, records, removal, reading.transpose);
  if (records.content == Content::documents) return remove_documents(comm, records, removal);

  StringTable wanted;
  StringTable gone;
  drop_unused(records);
  drop_unused(removal);
  remove_records(comm, records, removal, reading, prefix, symmetric, matching, wanted, gone);
  drop_unused(records);
  for (const auto table :
       {&Records::names, &Records::label_nodes, &Records::literal_forms, &Records::senses,
        &Records::aliases, &Records::descriptions, &Records::attributes})
    remove_pairs(comm, records.*table, removal.*table, records.labels, wanted, gone);
  return count_distinct(comm, wanted, gone);
}

}  // namespace blendspace::ingest
