#pragma once

#include <string_view>
#include <vector>

#include "blendspace/questions.hpp"
#include "core/best.hpp"
#include "model/model.hpp"
#include "query/session.hpp"

/// What a topic is shown and judged by.
namespace blendspace::query {

/// `relevance` favours the words that are far likelier in the topic than elsewhere. By
/// `probability` alone, a corpus's commonest words lead every topic.
enum class WordOrder { probability, relevance };

/// As --ranking spells it; the model's own default for an empty name.
WordOrder word_order_named(const model::StoredModel& model, std::string_view name);

/// The first words of each of the first `count` topics. A score is the word's probability there.
std::vector<std::vector<Scored>> topic_words(const Session& session, Index count, Index top,
                                             WordOrder order);

/// Their first phrases, if the model has any. A score is the number of times that the phrase is
/// expected to stand in that topic.
std::vector<std::vector<Match>> topic_phrases(const Session& session, Index count, Index top);

/// A topic is judged by so many of its first words.
inline constexpr std::size_t coherent_words = 10;

/// How often the first words of each topic are in one document.
class Cooccurrences {
 public:
  /// One pass over the documents' cells, or over one of `parts` shares of them.
  Cooccurrences(const model::StoredModel& model, const std::vector<std::vector<Scored>>& topics,
                int part = 0, int parts = 1);

  /// The mean normalised pointwise mutual information of a topic's pairs of words: 1 if they are
  /// never apart, 0 if they meet as by chance, and −1 if they never do.
  double coherence(std::size_t topic) const;

  /// For each topic a square of its words, and last the number of documents. Those of all shares
  /// add up.
  std::vector<double> counts;

 private:
  static std::size_t place(std::size_t topic, std::size_t a, std::size_t b) {
    return (topic * coherent_words + a) * coherent_words + b;
  }

  std::vector<std::size_t> word_counts_;
};

}  // namespace blendspace::query
