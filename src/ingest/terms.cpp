#include "ingest/terms.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <map>

#include "core/random.hpp"
#include "core/strings.hpp"
#include "input/lines.hpp"
#include "parallel/join.hpp"
#include "text/labels.hpp"

namespace blendspace::ingest {
namespace {

std::uint64_t phrase_bits(std::uint64_t code) {
  return 1ULL << (code >> 58) | 1ULL << (code >> 52 & 63) | 1ULL << (code >> 46 & 63) |
         1ULL << (code >> 40 & 63);
}

bool has_several_words(std::string_view stems) { return stems.find(' ') != std::string_view::npos; }

/// `candidates` are `word⇥count` from corpora, and plain labels from knowledge sources.
std::string choose_word(std::string_view stem, Values candidates) {
  std::map<std::string_view, Index> counts;
  std::vector<std::string_view> concepts;
  for (const std::string_view candidate : candidates) {
    const std::size_t tab = candidate.find('\t');
    if (tab == std::string_view::npos) concepts.push_back(candidate);
    if (tab != std::string_view::npos)
      counts[candidate.substr(0, tab)] += parse_integer(candidate.substr(tab + 1)).value_or(0);
  }
  if (has_several_words(stem))
    return concepts.empty()
               ? ""
               : std::string(*std::ranges::min_element(concepts, {}, &std::string_view::size));
  // "university" must not become "universe", so a concept has to be the stem or one of the
  // spellings.
  std::string_view best;
  Index best_count = -1;
  for (const std::string_view label : concepts) {
    const std::string word = text::fold_label(label);
    const auto found = counts.find(word);
    const Index count = found != counts.end() ? 2 * found->second + (word == label ? 1 : 0)
                        : word == stem        ? 0
                                              : -1;
    if (count > best_count) std::tie(best, best_count) = std::pair(label, count);
  }
  if (best_count >= 0 || counts.empty()) return std::string(best);
  return std::string(
      std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })->first);
}

}  // namespace

model::Analysis analysis_of(const recipe::Reading& reading) {
  model::Analysis analysis{.stem = text::language_name(reading.stem), .keeps_signs = true};
  if (reading.stopwords == "auto") analysis.stopwords = text::default_stopwords(analysis.stem);
  if (reading.stopwords == "auto" || reading.stopwords == "none") return analysis;
  input::for_each_line(reading.stopwords, [&](std::string_view line, Index /*number*/) {
    if (!text::is_utf8(line))
      throw input::BadLine("the line is not valid UTF-8; save the file as UTF-8");
    std::string words(line.substr(0, line.find_first_of("#|")));
    std::ranges::replace_if(
        words, [](char c) { return c == ',' || c == ';' || c == '"'; }, ' ');
    for (const std::string_view word : words_of(words)) analysis.stopwords.emplace_back(word);
  });
  return analysis;
}

ConceptStems::ConceptStems(parallel::Comm comm, const std::vector<const Records*>& knowledge,
                           const model::Analysis& analysis) {
  const text::Analyser analyser(analysis.stem, analysis.stopwords, analysis.keeps_signs);
  std::vector<std::uint64_t> codes;
  for (const Records* records : knowledge) {
    for (std::size_t i = 0; i < records->labels.size(); ++i) {
      const std::vector<text::Analyser::Term> terms =
          analyser.terms(text::fold_label(records->labels[i]));
      if (terms.empty() || terms.size() > text::longest_phrase) continue;
      std::string stems;
      std::uint64_t code = 0;
      for (const text::Analyser::Term& term : terms) {
        stems.append(stems.empty() ? "" : " ").append(term.stem);
        code = mix(code, hash(term.stem));
      }
      concepts.push_back(stems, records->labels[i]);
      if (terms.size() > 1) codes.push_back(code);
    }
  }
  bits_.assign(std::bit_ceil(comm.sum(codes.size()) / 4 + 1), 0);
  for (const std::uint64_t code : codes) bits_[code & (bits_.size() - 1)] |= phrase_bits(code);
  comm.reduce_in_place(bits_, MPI_BOR);
}

bool ConceptStems::may_have_phrase(std::uint64_t code) const {
  return (phrase_bits(code) & ~bits_[code & (bits_.size() - 1)]) == 0;
}

std::string_view WordFinder::words_of(std::string_view text) {
  found_.clear();
  const char* last_end = nullptr;
  analyser_.for_each_word(text, [&](std::string_view written) {
    const auto [id, is_new] = written_.add(written);
    if (is_new) {
      const text::Analyser::Term term = analyser_.term_of(written);
      words_.push_back(term.stem.empty() ? "" : term.word);
    }
    if (words_[id].empty()) return;
    if (last_end != nullptr) {
      const std::string_view gap(last_end, written.data());
      found_ += gap == "-" || gap.find_first_not_of(" \r\n") == std::string_view::npos ? ' ' : '\t';
    }
    found_.append(words_[id]);
    last_end = written.data() + written.size();
  });
  return found_;
}

TermCounter::TermCounter(const model::Analysis& analysis, const ConceptStems* concepts)
    : analyser_(analysis.stem, analysis.stopwords), concepts_(concepts) {}

LocalIndex TermCounter::term_for(std::string_view stems) {
  const auto [term, is_new] = stems_.add(stems);
  if (is_new) {
    stem_codes_.push_back(hash(stems));
    places_.push_back(0);
  }
  return term;
}

void TermCounter::tally(LocalIndex term, double times) {
  if (places_[term] >= counts_.size() || counts_[places_[term]].first != term) {
    places_[term] = static_cast<LocalIndex>(counts_.size());
    counts_.emplace_back(term, 0);
  }
  counts_[places_[term]].second += times;
}

void TermCounter::tally_phrases() {
  for (std::size_t first = 0; first < sequence_.size(); ++first) {
    std::uint64_t code = mix(0, stem_codes_[sequence_[first]]);
    for (std::size_t last = first + 1;
         last < std::min(sequence_.size(), first + text::longest_phrase); ++last) {
      code = mix(code, stem_codes_[sequence_[last]]);
      if (!concepts_->may_have_phrase(code)) continue;
      std::string phrase(stems()[sequence_[first]]);
      for (std::size_t i = first + 1; i <= last; ++i)
        phrase.append(" ").append(stems()[sequence_[i]]);
      tally(term_for(phrase));
    }
  }
}

void TermCounter::tally_found(std::string_view found) {
  if (found.empty()) return;
  for (const std::string& line : split(found, '\n')) {
    const std::size_t tab = line.find('\t');
    tally(term_for(line.substr(0, tab)), parse_number(line.substr(tab + 1)).value_or(0));
  }
}

const std::vector<std::pair<LocalIndex, double>>& TermCounter::count(std::string_view words,
                                                                     std::string_view found) {
  counts_.clear();
  sequence_.clear();
  for_each_listed_word(words, [&](std::string_view word, bool /*adjoins*/) {
    const auto [id, is_new] = words_.add(word);
    if (is_new) spellings_.push_back({term_for(analyser_.stem_of(word)), 0});
    Spelling& spelling = spellings_[id];
    ++spelling.count;
    tally(spelling.term);
    sequence_.push_back(spelling.term);
  });
  if (is_bag(words)) {
    tally_found(found);
  } else if (concepts_ != nullptr) {
    tally_phrases();
  }
  return counts_;
}

void TermCounter::add_candidates(StringPairs& candidates) const {
  for (std::size_t i = 0; i < spellings_.size(); ++i)
    candidates.push_back(stems()[spellings_[i].term],
                         fmt::format("{}\t{}", words_.strings()[i], spellings_[i].count));
}

namespace {

/// Collective. A bag that lacks one of a concept's words cannot have it. Of any other, only the
/// order could tell.
void require_sought(parallel::Comm comm, Records& corpus, const StringPairs& concepts) {
  bool has_bags = false;
  for (std::size_t d = 0; d < corpus.texts.size(); ++d) has_bags |= is_bag(corpus.texts.values[d]);
  if (!comm.any(has_bags)) return;
  const std::vector<bool> was_sought =
      parallel::are_among(comm, corpus.sought_concepts.keys, concepts.keys);
  // So many are on every rank at a time.
  constexpr std::size_t batch = 100'000;
  for (std::size_t next = 0; comm.any(next < concepts.size());) {
    std::vector<std::string> stems;
    std::vector<std::string> labels;
    for (; next < concepts.size() && stems.size() <= batch / comm.size(); ++next) {
      if (was_sought[next]) continue;
      stems.emplace_back(concepts.keys[next]);
      labels.emplace_back(concepts.values[next]);
    }
    labels = comm.all_gather(labels);
    const std::vector<Index> holders =
        count_holders(comm, {&corpus}, comm.all_gather(stems), Among::bags);
    const auto held = std::ranges::find_if(holders, [](Index count) { return count > 0; });
    if (held == holders.end()) continue;
    fail(
        "only the order of their words can tell whether some documents have the new concept '{}', "
        "but the model keeps them as bags of words, and their files have changed or gone; put back "
        "the files that `blendspace info --recipe` names, or run `blendspace build` with all "
        "sources, and with --keep-text if updates are to do without the files",
        labels[held - holders.begin()]);
  }
}

/// Local. The counts of each text, with a term's number as the `start`. `found` has, for each, what
/// `TermCounter::count` takes.
Records counted_texts(Records& corpus, const StringTable& found, TermCounter& terms) {
  const StringPairs texts = std::exchange(corpus.texts, {});
  Records counts;
  for (std::size_t d = 0; d < texts.size(); ++d) {
    const LocalIndex document = corpus.add_label(texts.keys[d]);
    for (const auto& [term, count] : terms.count(texts.values[d], found[d]))
      counts.add({term, 0, document, count});
    // A count of 0 keeps the column of a document that has no terms.
    corpus.add({document, 0, document, 0});
  }
  return counts;
}

}  // namespace

void count_terms(parallel::Comm comm, const std::vector<Records*>& corpora,
                 const std::vector<const Records*>& knowledge) {
  std::optional<ConceptStems> concepts;
  if (!knowledge.empty()) concepts.emplace(comm, knowledge, corpora.at(0)->analysis);
  StringPairs sought = concepts ? concepts->concepts : StringPairs();
  sought.keep_if([&](std::size_t i) { return has_several_words(sought.keys[i]); });
  std::vector<StringTable> found;
  for (Records* corpus : corpora) {
    require_sought(comm, *corpus, sought);
    corpus->sought_concepts = {};
    for (std::size_t i = 0; i < sought.size(); ++i)
      corpus->sought_concepts.push_back(sought.keys[i], "");
    found.push_back(parallel::join_by_key(comm, std::exchange(corpus->found_concepts, {}),
                                          corpus->texts.keys,
                                          [](std::string_view /*id*/, auto lines) {
                                            return fmt::format("{}", fmt::join(lines, "\n"));
                                          }));
  }

  StringPairs candidates = concepts ? concepts->concepts : StringPairs();
  StringTable stems;
  std::vector<Records> counts;
  std::vector<std::size_t> first_stems{0};
  comm.agree([&] {
    for (Records* corpus : corpora) {
      TermCounter terms(corpus->analysis, concepts ? &*concepts : nullptr);
      counts.push_back(counted_texts(*corpus, found[counts.size()], terms));
      terms.add_candidates(candidates);
      stems.append(terms.stems());
      first_stems.push_back(stems.size());
    }
  });
  const StringTable words = parallel::join_by_key(comm, candidates, stems, choose_word);

  for (std::size_t c = 0; c < corpora.size(); ++c) {
    Records& corpus = *corpora[c];
    const auto first_label = static_cast<LocalIndex>(corpus.labels.size());
    for (std::size_t t = first_stems[c]; t < first_stems[c + 1]; ++t) {
      corpus.labels.push_back(words[t]);
      if (!words[t].empty()) corpus.aliases.push_back(text::stem_key(stems[t]), words[t]);
    }
    for (Buffer<Record>& piece : counts[c].pieces) {
      // A phrase that only the Bloom filter took for a concept has no word.
      std::erase_if(
          piece, [&](const Record& count) { return words[first_stems[c] + count.start].empty(); });
      for (Record& count : piece) {
        if (const std::string_view own = stems[first_stems[c] + count.start];
            has_several_words(own))
          corpus.found_concepts.push_back(corpus.labels[count.end],
                                          fmt::format("{}\t{}", own, count.weight));
        count.start += first_label;
      }
      corpus.pieces.push_back(std::move(piece));
    }
  }
}

}  // namespace blendspace::ingest
