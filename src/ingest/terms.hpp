#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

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

/// Finds the words of documents, as `Records::texts` has them.
class WordFinder {
 public:
  explicit WordFinder(const model::Analysis& analysis)
      : analyser_(analysis.stem, analysis.stopwords, analysis.keeps_signs) {}

  /// Local. Valid until the next call.
  std::string_view words_of(std::string_view text);

 private:
  text::Analyser analyser_;
  Interner written_;
  /// For each of those; empty for a stop word.
  StringTable words_;
  std::string found_;
};

/// Counts the terms of documents. A term is known by its stem until `name_terms` gives it a word.
class TermCounter {
 public:
  TermCounter(const model::Analysis& analysis, const ConceptStems* concepts);

  /// Local. The terms of one of `Records::texts`, and their counts. Valid until the next call.
  /// For a bag, `found` has its values of `Records::found_concepts`, a line each.
  const std::vector<std::pair<LocalIndex, double>>& count(std::string_view words,
                                                          std::string_view found);

  const StringTable& stems() const { return stems_.strings(); }
  /// Local. Adds each stem with each of its words, as the word, a tab and how often it came.
  void add_candidates(StringPairs& candidates) const;

 private:
  LocalIndex term_for(std::string_view stems);
  void tally(LocalIndex term, double times = 1);
  void tally_phrases();
  void tally_found(std::string_view found);

  struct Spelling {
    LocalIndex term;
    Index count;
  };
  text::Analyser analyser_;
  const ConceptStems* concepts_;
  Interner words_;
  std::vector<Spelling> spellings_;
  Interner stems_;
  std::vector<std::uint64_t> stem_codes_;
  /// For each term, where it is in `counts_` if it is there at all.
  std::vector<LocalIndex> places_;
  std::vector<std::pair<LocalIndex, double>> counts_;
  std::vector<LocalIndex> sequence_;
};

/// Collective. Turns the texts of all corpora into counts of terms. Each stem gets one word: a
/// concept of `knowledge` where one is among its spellings, and otherwise its commonest spelling.
/// A concept of several words is a term too, wherever a text has it. The corpora's
/// `sought_concepts` and `found_concepts` say that for bags, and afterwards for all their texts.
/// @throws InputError if a bag has all the words of a concept that was not sought in it.
void count_terms(parallel::Comm comm, const std::vector<Records*>& corpora,
                 const std::vector<const Records*>& knowledge);

// Without --keep-text, a text reaches a file only as a *bag*: its words in sorted order, which
// says how often each came, and not where.

/// For one of `Records::texts`. In a bag, the last word too has a tab after it.
inline bool is_bag(std::string_view words) { return words.ends_with('\t'); }

/// Local. Turns each of `Records::texts` into a bag.
void sort_words(StringTable& texts);

enum class Among { bags, all_texts };

/// Collective. For each phrase, the number of texts that have all its stems, in whatever order.
/// Every rank passes the same phrases, as stems between spaces.
std::vector<Index> count_holders(parallel::Comm comm, const std::vector<Records*>& corpora,
                                 std::span<const std::string> phrases, Among among);

/// What is known of a phrase. As `text`, it is the value for the phrase's stems between spaces.
struct PhraseCounts {
  static PhraseCounts parse(std::string_view text);
  std::string text() const;

  Index occurrences = 0;
  /// The commonest.
  std::string spelling;
  /// The documents that have it, without those that copy it as part of a passage.
  Index documents = 0;
  /// The documents that have all its words, in whatever order.
  Index holders = 0;
};

/// Collective. The runs of two or three words that come together far more often than chance would
/// have it, and in several documents, such as "interest rate". Each is on one rank. The result
/// does not depend on the rank count.
///
/// A bag shows no phrase. The corpora's `phrases` stand in for them, as an earlier model found
/// them, and stay as long as enough documents surely have them.
StringPairs find_phrases(parallel::Comm comm, const std::vector<Records*>& corpora);

}  // namespace blendspace::ingest
