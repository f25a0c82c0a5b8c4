#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "core/hash.hpp"
#include "core/random.hpp"
#include "core/strings.hpp"
#include "ingest/terms.hpp"
#include "parallel/exchange.hpp"
#include "parallel/join.hpp"
#include "parallel/partition.hpp"

namespace blendspace::ingest {
namespace {

/// What fewer documents say is a quotation from them, and no turn of speech.
constexpr Index fewest_documents = 3;
/// Phrases that overlap can be joined up again, so those within a run of this many words, itself
/// repeated, would give a passage away.
constexpr std::size_t passage_words = 4;
/// A phrase must be one in so many words, which bounds how many there can be.
constexpr Index most_phrases = 200'000;
/// Of normalised pointwise mutual information, where 0 is chance and 1 is never apart. Below this
/// lie pairs such as "company said".
constexpr double least_npmi = 0.3;

/// How often all ranks together have each code.
using Frequencies = std::unordered_map<std::uint64_t, Index>;

/// Collective. Those of this rank's codes that all ranks together have at least `least` times.
Frequencies frequent(parallel::Comm comm, Buffer<std::uint64_t> codes, Index least) {
  struct Counted {
    std::uint64_t code;
    Index count;
  };
  std::ranges::sort(codes);
  Buffer<Counted> own;
  std::vector<int> owners;
  for (const std::uint64_t code : codes) {
    if (own.empty() || own.back().code != code) {
      own.push_back({code, 0});
      owners.push_back(static_cast<int>(code % comm.size()));
    }
    ++own.back().count;
  }
  const parallel::Route route(comm, owners);
  const Buffer<Counted> arrived = route.send(own);
  Buffer<Counted> sorted = arrived;
  std::ranges::sort(sorted, {}, &Counted::code);
  Frequencies owned;
  for (std::size_t first = 0, end = 0; first < sorted.size(); first = end) {
    Index total = 0;
    for (; end < sorted.size() && sorted[end].code == sorted[first].code; ++end)
      total += sorted[end].count;
    if (total >= least) owned[sorted[first].code] = total;
  }
  Buffer<Index> answers;
  for (const Counted& each : arrived)
    answers.push_back(owned.contains(each.code) ? owned[each.code] : 0);
  const Buffer<Index> totals = route.reply(answers);
  Frequencies found;
  for (std::size_t i = 0; i < own.size(); ++i) {
    if (totals[i] > 0) found[own[i].code] = totals[i];
  }
  return found;
}

/// All of one rank's texts, end to end.
class WordStream {
 public:
  explicit WordStream(const std::vector<Records*>& corpora) {
    const text::Analyser analyser(corpora.front()->analysis.stem, {});
    for (const Records* corpus : corpora) {
      for (std::size_t d = 0; d < corpus->texts.size(); ++d) {
        for_each_listed_word(corpus->texts.values[d], [&](std::string_view word, bool adjoins) {
          add(analyser, word, adjoins);
        });
        text_starts.push_back(size());
        contents.push_back(std::to_string(hash(corpus->texts.values[d])), corpus->texts.keys[d]);
      }
    }
  }

  std::size_t size() const { return stream_.size(); }
  /// Of the stems of `length` words from `first`.
  std::uint64_t code(std::size_t first, std::size_t length) const {
    std::uint64_t code = 0;
    for (std::size_t i = first; i < first + length; ++i) code = mix(code, stem_codes_[stream_[i]]);
    return code;
  }
  /// Of the runs that begin where `may_begin` holds.
  Buffer<std::uint64_t> codes(const std::vector<bool>& may_begin, std::size_t length) const {
    Buffer<std::uint64_t> all;
    for (std::size_t i = 0; i < size(); ++i) {
      if (may_begin[i]) all.push_back(code(i, length));
    }
    return all;
  }
  std::string stems(std::size_t first, std::size_t length) const {
    return spelt(stems_, first, length);
  }
  std::string words(std::size_t first, std::size_t length) const {
    return spelt(words_.strings(), first, length);
  }

  /// For each word, whether the next one follows it directly, and neither is a number.
  std::vector<bool> is_joined;
  /// Where each text starts, and the last one ends.
  std::vector<std::size_t> text_starts{0};
  /// For each text, a hash of its words and its id.
  StringPairs contents;

 private:
  void add(const text::Analyser& analyser, std::string_view word, bool adjoins) {
    const auto [id, is_new] = words_.add(word);
    if (is_new) {
      stems_.push_back(analyser.stem_of(word));
      stem_codes_.push_back(hash(stems_[id]));
    }
    const auto is_number = [&](LocalIndex each) {
      return words_.strings()[each].find_first_not_of("0123456789.,") == std::string_view::npos;
    };
    if (adjoins) is_joined.back() = !is_number(stream_.back()) && !is_number(id);
    stream_.push_back(id);
    is_joined.push_back(false);
  }
  std::string spelt(const StringTable& spellings, std::size_t first, std::size_t length) const {
    std::string text(spellings[stream_[first]]);
    for (std::size_t i = first + 1; i < first + length; ++i)
      text.append(" ").append(spellings[stream_[i]]);
    return text;
  }

  Interner words_;
  StringTable stems_;
  std::vector<std::uint64_t> stem_codes_;
  Buffer<LocalIndex> stream_;
};

/// Collective. For each word, whether a phrase of two words begins there.
std::vector<bool> find_pairs(parallel::Comm comm, const WordStream& stream, double tokens,
                             Index least) {
  const Frequencies words =
      frequent(comm, stream.codes(std::vector(stream.size(), true), 1), least);
  const Frequencies pairs = frequent(comm, stream.codes(stream.is_joined, 2), least);
  std::vector<bool> begins(stream.size(), false);
  for (std::size_t i = 0; i < stream.size(); ++i) {
    const auto pair = stream.is_joined[i] ? pairs.find(stream.code(i, 2)) : pairs.end();
    if (pair == pairs.end() || stream.code(i, 1) == stream.code(i + 1, 1)) continue;
    const auto share = [&](std::size_t at) {
      return static_cast<double>(words.at(stream.code(at, 1))) / tokens;
    };
    const double together = static_cast<double>(pair->second) / tokens;
    begins[i] = std::log(together / (share(i) * share(i + 1))) >= least_npmi * -std::log(together);
  }
  return begins;
}

/// Collective. The same for `length` words, which are such pairs that overlap.
std::vector<bool> find_runs(parallel::Comm comm, const WordStream& stream,
                            const std::vector<bool>& begins_pair, std::size_t length, Index least) {
  std::vector<bool> begins(stream.size(), false);
  for (std::size_t i = 0; i + length <= stream.size(); ++i) {
    begins[i] = true;
    for (std::size_t at = i; at + 1 < i + length; ++at) begins[i] = begins[i] && begins_pair[at];
  }
  const Frequencies runs = frequent(comm, stream.codes(begins, length), least);
  for (std::size_t i = 0; i < stream.size(); ++i)
    begins[i] = begins[i] && runs.contains(stream.code(i, length));
  return begins;
}

/// Collective. For each run of `length` words that `begins`, the documents that have it outside a
/// passage. Copies of a document count as one.
Frequencies count_documents(parallel::Comm comm, const WordStream& stream,
                            const std::vector<bool>& begins, std::size_t length,
                            const std::vector<bool>& begins_passage) {
  const auto is_in_passage = [&](std::size_t first) {
    for (std::size_t back = 0; back <= std::min(first, passage_words - length); ++back) {
      if (begins_passage[first - back]) return true;
    }
    return false;
  };
  const StringTable originals = parallel::first_values(comm, stream.contents, stream.contents.keys);
  Buffer<std::uint64_t> codes;
  for (std::size_t d = 0; d < originals.size(); ++d) {
    if (originals[d] != stream.contents.values[d]) continue;
    std::unordered_set<std::uint64_t> own;
    for (std::size_t i = stream.text_starts[d]; i < stream.text_starts[d + 1]; ++i) {
      if (begins[i] && !is_in_passage(i)) own.insert(stream.code(i, length));
    }
    codes.insert(codes.end(), own.begin(), own.end());
  }
  return frequent(comm, std::move(codes), 1);
}

/// Adds each phrase's stems, with this rank's counts for each of its spellings.
void add_spellings(const WordStream& stream, const std::vector<bool>& begins, std::size_t length,
                   const Frequencies& documents, StringPairs& candidates) {
  struct Met {
    std::size_t first;
    Index count = 0;
  };
  std::unordered_map<std::string, Met> spellings;
  for (std::size_t i = 0; i < stream.size(); ++i) {
    if (begins[i]) ++spellings.try_emplace(stream.words(i, length), Met{i}).first->second.count;
  }
  for (const auto& [words, met] : spellings) {
    const auto found = documents.find(stream.code(met.first, length));
    candidates.push_back(
        stream.stems(met.first, length),
        PhraseCounts{met.count, words, found != documents.end() ? found->second : 0}.text());
  }
}

/// Collective. Each of this rank's phrases' `holders`. There are few phrases by construction.
std::vector<Index> holders_of(parallel::Comm comm, const std::vector<Records*>& corpora,
                              const StringTable& phrases, Among among) {
  std::vector<std::string> own;
  for (std::size_t i = 0; i < phrases.size(); ++i) own.emplace_back(phrases[i]);
  const std::vector<Index> all = count_holders(comm, corpora, comm.all_gather(own), among);
  const auto share = parallel::Partition::from_local_size(comm, std::ssize(own));
  return {all.begin() + share.begin(), all.begin() + share.end()};
}

/// Collective. The earlier phrases, as far as the bags that are left still have them. Any document
/// with all the words of one that has gone since may have been among those that had it.
StringPairs phrases_of_bags(parallel::Comm comm, const std::vector<Records*>& corpora) {
  StringPairs earlier;
  for (Records* corpus : corpora) earlier.append(std::exchange(corpus->phrases, {}));
  const std::vector<Index> holders = holders_of(comm, corpora, earlier.keys, Among::bags);
  StringPairs left;
  for (std::size_t i = 0; i < earlier.size(); ++i) {
    PhraseCounts phrase = PhraseCounts::parse(earlier.values[i]);
    phrase.documents -= phrase.holders - holders[i];
    if (phrase.documents <= 0) continue;
    phrase.occurrences = phrase.occurrences * holders[i] / phrase.holders;
    left.push_back(earlier.keys[i], phrase.text());
  }
  return left;
}

/// Collective. Of the phrases of all ranks, as `WordStream::code` gives them.
std::unordered_set<std::uint64_t> codes_of(parallel::Comm comm, const StringTable& phrases) {
  std::vector<std::uint64_t> own(phrases.size(), 0);
  for (std::size_t i = 0; i < phrases.size(); ++i) {
    for (const std::string& stem : split(phrases[i], ' ')) own[i] = mix(own[i], hash(stem));
  }
  const std::vector<std::uint64_t> all = comm.all_gather(own);
  return {all.begin(), all.end()};
}

/// A candidate of the bags has `holders`. Each of the others has the `documents` of all ranks.
PhraseCounts joined(Values candidates) {
  std::map<std::string, Index> spellings;
  PhraseCounts all;
  Index of_texts = 0;
  for (const std::string_view text : candidates) {
    const PhraseCounts candidate = PhraseCounts::parse(text);
    spellings[candidate.spelling] += candidate.occurrences;
    all.occurrences += candidate.occurrences;
    Index& documents = candidate.holders > 0 ? all.documents : of_texts;
    documents = std::max(documents, candidate.documents);
  }
  all.documents += of_texts;
  all.spelling = std::ranges::max_element(spellings, {}, [](const auto& entry) {
                   return entry.second;
                 })->first;
  return all;
}

}  // namespace

PhraseCounts PhraseCounts::parse(std::string_view text) {
  std::vector<std::string> fields = split(text, '\t');
  fields.resize(4);
  return {parse_integer(fields[0]).value_or(0), fields[1], parse_integer(fields[2]).value_or(0),
          parse_integer(fields[3]).value_or(0)};
}

std::string PhraseCounts::text() const {
  return fmt::format("{}\t{}\t{}\t{}", occurrences, spelling, documents, holders);
}

StringPairs find_phrases(parallel::Comm comm, const std::vector<Records*>& corpora) {
  StringPairs candidates = phrases_of_bags(comm, corpora);
  const std::unordered_set<std::uint64_t> earlier = codes_of(comm, candidates.keys);
  std::optional<WordStream> read;
  comm.agree([&] { read.emplace(corpora); });
  const WordStream& stream = read.value();
  const auto tokens = comm.sum<Index>(static_cast<Index>(stream.size()));
  const Index least = std::max(fewest_documents, tokens / most_phrases);
  const std::vector<bool> pairs = find_pairs(comm, stream, static_cast<double>(tokens), least);
  const std::vector<bool> passages =
      find_runs(comm, stream, pairs, passage_words, fewest_documents);
  for (const std::size_t length : {2, 3}) {
    std::vector<bool> begins = length == 2 ? pairs : find_runs(comm, stream, pairs, length, least);
    for (std::size_t i = 0; i < stream.size() && !earlier.empty(); ++i) {
      if (stream.is_joined[i] && stream.is_joined[i + length - 2] &&
          earlier.contains(stream.code(i, length)))
        begins[i] = true;
    }
    add_spellings(stream, begins, length, count_documents(comm, stream, begins, length, passages),
                  candidates);
  }

  StringTable stems;
  std::vector<PhraseCounts> kept;
  parallel::for_each_key(comm, candidates, [&](std::string_view key, Values of_ranks) {
    PhraseCounts phrase = joined(of_ranks);
    if (phrase.documents < fewest_documents) return;
    stems.push_back(key);
    kept.push_back(std::move(phrase));
  });
  const std::vector<Index> holders = holders_of(comm, corpora, stems, Among::all_texts);
  StringPairs phrases;
  for (std::size_t i = 0; i < kept.size(); ++i) {
    kept[i].holders = holders[i];
    phrases.push_back(stems[i], kept[i].text());
  }
  return phrases;
}

}  // namespace blendspace::ingest
