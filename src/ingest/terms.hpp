#pragma once

#include <optional>

#include "core/interner.hpp"
#include "ingest/records.hpp"
#include "parallel/comm.hpp"
#include "recipe/reading.hpp"
#include "text/analyser.hpp"

namespace blendspace::ingest {

/// The analysis that a source's options ask for.
model::Analysis analysis_of(const recipe::Reading& reading);

/// The concepts of knowledge sources as the stems that would stand for them in text.
struct ConceptStems {
  /// Collective.
  ConceptStems(parallel::Comm comm, const std::vector<const Records*>& knowledge,
               const model::Analysis& analysis);

  /// Local. False only if no rank has a concept of several words with these stems.
  bool may_have_phrase(std::uint64_t code) const;

  /// This rank's concepts, by their stems joined by spaces.
  StringPairs concepts;

 private:
  /// A Bloom filter of two bytes a phrase, so that no rank needs the phrases themselves.
  std::vector<std::uint64_t> bits_;
};

/// Counts the terms of documents. A term is known by its stem until `name_terms` gives it a word.
class TermCounter {
 public:
  TermCounter(const model::Analysis& analysis, const ConceptStems* concepts);

  /// Local. The text's terms and their counts, valid until the next call.
  const std::vector<std::pair<LocalIndex, double>>& count(std::string_view text);

  const StringTable& stems() const { return stems_.strings(); }
  /// Local. Adds each stem with each of its words, as the word, a tab and how often it came.
  void offer_words(StringPairs& offers) const;

 private:
  LocalIndex term_for(std::string_view stems);
  void tally(LocalIndex term);
  void tally_phrases();

  struct Spelling {
    LocalIndex term;
    Index count;
  };
  text::Analyser analyser_;
  const ConceptStems* concepts_;
  Interner written_;
  StringTable words_;
  std::vector<Spelling> spellings_;
  Interner stems_;
  std::vector<std::uint64_t> stem_codes_;
  /// For each term, where it is in `counts_` if it is there at all.
  std::vector<LocalIndex> places_;
  std::vector<std::pair<LocalIndex, double>> counts_;
  std::vector<LocalIndex> sequence_;
};

struct Corpus {
  Records* records;
  const TermCounter* terms;
};

/// Collective. Gives each stem one word for all corpora: a concept where one is among its
/// spellings, and otherwise its commonest spelling. Before, a record's `start` is a stem's number
/// if its `relation` is 1; after, it is a label.
void name_terms(parallel::Comm comm, const std::vector<Corpus>& corpora,
                const ConceptStems* concepts);

}  // namespace blendspace::ingest
