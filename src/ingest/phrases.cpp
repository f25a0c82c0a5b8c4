#include "ingest/phrases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>

#include "core/hash.hpp"
#include "core/interner.hpp"
#include "core/random.hpp"
#include "core/strings.hpp"
#include "parallel/exchange.hpp"
#include "parallel/join.hpp"
#include "text/analyser.hpp"

namespace blendspace::ingest {
namespace {

constexpr Index fewest_occurrences = 3;
/// A phrase must be one in so many words, which bounds how many there can be.
constexpr Index most_phrases = 200'000;
/// Of normalised pointwise mutual information, where 0 is chance and 1 is never apart. Below this
/// lie pairs such as "company said".
constexpr double least_attraction = 0.3;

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
      for (std::size_t d = 0; d < corpus->texts.size(); ++d)
        for_each_listed_word(corpus->texts.values[d], [&](std::string_view word, bool adjoins) {
          add(analyser, word, adjoins);
        });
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
    begins[i] =
        std::log(together / (share(i) * share(i + 1))) >= least_attraction * -std::log(together);
  }
  return begins;
}

/// Collective. The same for three words, which are two such pairs that overlap.
std::vector<bool> find_triples(parallel::Comm comm, const WordStream& stream,
                               const std::vector<bool>& begins_pair, Index least) {
  std::vector<bool> begins(stream.size(), false);
  for (std::size_t i = 0; i + 1 < stream.size(); ++i)
    begins[i] = begins_pair[i] && begins_pair[i + 1];
  const Frequencies triples = frequent(comm, stream.codes(begins, 3), least);
  for (std::size_t i = 0; i < stream.size(); ++i)
    begins[i] = begins[i] && triples.contains(stream.code(i, 3));
  return begins;
}

/// Adds each phrase's stems, with each of its spellings, a tab and how often that came.
void offer_spellings(const WordStream& stream, const std::vector<bool>& begins, std::size_t length,
                     StringPairs& offers) {
  struct Met {
    std::size_t first;
    Index count = 0;
  };
  std::unordered_map<std::string, Met> spellings;
  for (std::size_t i = 0; i < stream.size(); ++i) {
    if (begins[i]) ++spellings.try_emplace(stream.words(i, length), Met{i}).first->second.count;
  }
  for (const auto& [words, met] : spellings)
    offers.push_back(stream.stems(met.first, length), fmt::format("{}\t{}", words, met.count));
}

}  // namespace

StringPairs find_phrases(parallel::Comm comm, const std::vector<Records*>& corpora) {
  std::optional<WordStream> read;
  comm.agree([&] { read.emplace(corpora); });
  const WordStream& stream = read.value();
  const auto tokens = comm.sum<Index>(static_cast<Index>(stream.size()));
  const Index least = std::max(fewest_occurrences, tokens / most_phrases);
  const std::vector<bool> pairs = find_pairs(comm, stream, static_cast<double>(tokens), least);
  StringPairs offers;
  offer_spellings(stream, pairs, 2, offers);
  offer_spellings(stream, find_triples(comm, stream, pairs, least), 3, offers);

  StringPairs phrases;
  parallel::for_each_key(
      comm, offers, [&](std::string_view stems, std::span<const std::string_view> offered) {
        std::map<std::string_view, Index> counts;
        Index total = 0;
        for (const std::string_view offer : offered) {
          const std::size_t tab = offer.find('\t');
          const Index count = parse_integer(offer.substr(tab + 1)).value_or(0);
          counts[offer.substr(0, tab)] += count;
          total += count;
        }
        const auto commonest =
            std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
        phrases.push_back(stems, fmt::format("{}\t{}", total, commonest->first));
      });
  return phrases;
}

}  // namespace blendspace::ingest
