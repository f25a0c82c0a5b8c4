#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "model/model.hpp"
#include "model/packed_text.hpp"
#include "query/lexicon.hpp"
#include "text/analyser.hpp"

namespace blendspace::query {

/// A text as counts of the model's rows.
struct Bag {
  std::map<Item, double> counts;
  std::vector<std::string> unknown;
};

/// How a document scores for a word of the query.
enum class Keywords {
  /// With the textbook's 1.2 and 0.75.
  bm25,
  /// InB2 of Amati and van Rijsbergen (2002), which also favours the words that documents repeat
  /// once they have them, as they do the name of their subject. The query's own repeats count by
  /// their root.
  inb2
};

/// One that treats a text as a source's documents were.
inline text::Analyser analyser_for(const model::Analysis& analysis) {
  return {analysis.stem.empty() ? "none" : analysis.stem, analysis.stopwords, analysis.keeps_signs};
}

/// The documents of a model, and how their text was read.
class Corpus {
 public:
  Corpus(const Space& space, const Lexicon& lexicon);

  bool exists() const { return source_ >= 0; }
  /// The first source of documents. @throws InputError if there is none.
  int source() const;
  const VectorTable& documents() const { return space_.require_table(model::Kind::document); }
  /// Treats a text as the documents were.
  Bag analyse(std::string_view text) const;
  /// The row of a term as a bag-of-words file spells it, or `no_item`.
  Item term(std::string_view label) const { return lexicon_.exact(prefix_ + std::string(label)); }
  Item term_of_stem(std::string_view stem) const {
    return lexicon_.through_alias(prefix_ + text::stem_key(stem));
  }
  /// For each of `documents()`.
  Vector keyword_scores(const Bag& query, Keywords formula) const;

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

/// The documents of the sources that were built with --keep-text.
class KeptText {
 public:
  explicit KeptText(const model::StoredModel& opened) : model_(opened) {
    for (std::size_t s = 0; s < opened.description.sources.size(); ++s) {
      if (opened.description.sources[s].content == model::Content::documents &&
          opened.file.has(model::schema::TextPaths(s).group))
        sources_.push_back(s);
    }
  }

  bool exists() const { return !sources_.empty(); }
  /// A document's title, a line break and its text, by its label. None if its source kept no text.
  /// It costs unpacking one block.
  std::optional<std::string> find(std::string_view label) const {
    for (const std::size_t s : sources_) {
      const std::string prefix = model_.description.sources[s].prefix();
      if (!label.starts_with(prefix)) continue;
      model::PackedText text(model_.file, s);
      if (const Index place = text.ids().find(label.substr(prefix.size())); place >= 0)
        return std::string(text.document(place));
    }
    return std::nullopt;
  }

 private:
  const model::StoredModel& model_;
  std::vector<std::size_t> sources_;
};

}  // namespace blendspace::query
