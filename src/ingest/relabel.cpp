#include "ingest/relabel.hpp"

#include <algorithm>

#include "core/strings.hpp"
#include "ingest/collector.hpp"
#include "labels/join.hpp"
#include "text/labels.hpp"

namespace blendspace::ingest {
namespace {

using Values = std::span<const std::string_view>;

/// Asserts `key relation value` once for each distinct pair, on whichever rank gets the key.
void assert_once(parallel::Comm comm, const StringPairs& pairs, std::string_view relation,
                 Records& records) {
  const auto number = static_cast<LocalIndex>(records.relations.size());
  records.relations.push_back(relation);
  labels::join_by_key(comm, pairs, {}, [&](std::string_view key, Values values) {
    const LocalIndex start = records.add_label(key);
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (i == 0 || values[i] != values[i - 1])
        records.add({start, number, records.add_label(values[i]), 1});
    }
    return "";
  });
}

}  // namespace

bool apply_names(parallel::Comm comm, Records& records, const StringPairs& names) {
  const StringTable ids = std::exchange(records.labels, {});
  const StringTable chosen = labels::join_by_key(
      comm, names, ids,
      [](std::string_view /*id*/, Values ranked) { return std::string(ranked.front().substr(1)); });
  StringPairs holders;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (!chosen[i].empty()) holders.push_back(chosen[i], ids[i]);
  }
  const StringTable shared =
      labels::join_by_key(comm, holders, chosen, [](std::string_view /*name*/, Values of_name) {
        return of_name.front() != of_name.back() ? "shared" : "";
      });
  StringPairs namesakes;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    const std::string_view brief = text::short_relation(ids[i]);
    records.labels.push_back(chosen[i].empty()   ? std::string(ids[i])
                             : shared[i].empty() ? std::string(chosen[i])
                                                 : fmt::format("{} ({})", chosen[i], brief));
    if (chosen[i].empty()) continue;
    records.aliases.push_back(ids[i], records.labels[i]);
    if (brief != ids[i]) records.aliases.push_back(brief, records.labels[i]);
    if (!shared[i].empty()) namesakes.push_back(records.labels[i], chosen[i]);
  }
  if (records.content == model::Content::assertions)
    assert_once(comm, namesakes, "HasName", records);
  return comm.any(holders.size() > 0);
}

void link_words(parallel::Comm comm, Records& records, const std::vector<std::string>& stopwords) {
  StringPairs pairs;
  for (std::size_t i = 0; i < records.labels.size(); ++i) {
    const std::vector<std::string_view> words = words_of(records.labels[i]);
    for (const std::string_view word : words) {
      if (words.size() > 1 && std::ranges::count(stopwords, word) == 0)
        pairs.push_back(records.labels[i], word);
    }
  }
  assert_once(comm, pairs, "HasWord", records);
}

void link_senses(parallel::Comm comm, Records& records) {
  assert_once(comm, records.senses, sense_relation, records);
}

void spread_over_senses(parallel::Comm comm, const StringPairs& senses, Records& records) {
  const StringTable lists = labels::join_by_key(
      comm, senses, records.labels, [](std::string_view /*word*/, Values values) {
        std::vector<std::string> distinct(values.begin(), values.end());
        distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
        return join(distinct, "\t");
      });
  std::vector<LocalIndex> starts{static_cast<LocalIndex>(lists.size())};
  for (std::size_t i = 0; i < lists.size(); ++i) {
    for (const std::string& sense :
         lists[i].empty() ? std::vector<std::string>() : split(lists[i], '\t'))
      records.add_label(sense);
    starts.push_back(records.labels.size());
  }
  Records spread;
  for (const Buffer<Record>& piece : records.pieces) {
    for (const Record& r : piece) {
      for (LocalIndex sense = starts[r.start]; sense < starts[r.start + 1]; ++sense)
        spread.add({sense, r.relation, r.end, r.weight});
      for (LocalIndex sense = starts[r.end]; sense < starts[r.end + 1]; ++sense)
        spread.add({r.start, r.relation, sense, r.weight});
    }
  }
  std::ranges::move(spread.pieces, std::back_inserter(records.pieces));
}

}  // namespace blendspace::ingest
