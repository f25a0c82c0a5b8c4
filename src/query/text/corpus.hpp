#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "query/lexicon.hpp"
#include "text/analyser.hpp"

namespace blendspace::query {

/// A text as counts of the model's rows.
struct Bag {
  std::map<Item, double> counts;
  std::vector<std::string> unknown;
};

/// The documents of a model, and how their text was read.
class Corpus {
 public:
  Corpus(const Space& space, const Lexicon& lexicon);

  bool exists() const { return source_ >= 0; }
  /// The first source of documents. @throws InputError if there is none.
  int source() const;
  const Table& documents() const { return space_.require_table(model::Kind::document); }
  /// Treats a text as the documents were.
  Bag analyse(std::string_view text) const;
  /// The row of a term as a bag-of-words file spells it, or `no_item`.
  Item term(std::string_view label) const { return lexicon_.exact(prefix_ + std::string(label)); }
  /// BM25 (1.2, 0.75) for each of `documents()`.
  Vector keyword_scores(const Bag& query) const;
  /// The mean normalised pointwise mutual information of the words' pairs, by the documents that
  /// they are in. A pair that never meets counts −1.
  double coherence(std::span<const Item> words) const;

 private:
  struct Posting {
    LocalIndex document;
    float count;
  };
  struct Inverted {
    std::vector<std::size_t> starts;
    std::vector<Posting> postings;
    std::vector<double> lengths;
  };
  std::span<const Posting> postings(Item term) const;
  const Inverted& inverted() const {
    return inverted_.get([&] { return invert(); });
  }
  Inverted invert() const;

  /// What reading a text needs for itself.
  struct TextReader {
    text::Analyser analyser;
    std::unordered_map<std::string, Item> rows_of_stems;
  };
  Bag count_terms(std::string_view text, TextReader& reader) const;

  const Space& space_;
  const Lexicon& lexicon_;
  int source_ = -1;
  std::string prefix_;
  Pool<TextReader> readers_;
  Lazy<Inverted> inverted_;
};

}  // namespace blendspace::query
