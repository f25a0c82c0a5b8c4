#pragma once

#include <vector>

#include "core/best.hpp"
#include "model/model.hpp"

namespace blendspace::query {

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
