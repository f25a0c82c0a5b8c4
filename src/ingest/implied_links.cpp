#include "ingest/implied_links.hpp"

#include <algorithm>

#include "core/sorted.hpp"
#include "core/strings.hpp"
#include "parallel/join.hpp"

namespace blendspace::ingest {

void assert_once(parallel::Comm comm, const StringPairs& pairs, std::string_view relation,
                 Records& records) {
  const auto number = static_cast<LocalIndex>(records.relations.size());
  records.relations.push_back(relation);
  parallel::for_each_key(comm, pairs, [&](std::string_view key, Values values) {
    const LocalIndex start = records.add_label(key);
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (i == 0 || values[i] != values[i - 1])
        records.add({start, number, records.add_label(values[i]), 1});
    }
  });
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
  const StringTable lists = parallel::join_by_key(
      comm, senses, records.labels, [](std::string_view /*word*/, Values values) {
        std::vector<std::string> distinct(values.begin(), values.end());
        erase_repeats(distinct);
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
