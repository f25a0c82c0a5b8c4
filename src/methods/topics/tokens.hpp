#pragma once

#include <functional>
#include <vector>

#include "linalg/column_matrix.hpp"

namespace blendspace::methods {

/// This rank's tokens, laid out for sampling. Words are cut into a *slice* for each rank. Tokens
/// are grouped by slice, and then into *runs* of one document or of one word.
class Tokens {
 public:
  /// Collective.
  /// @throws InputError if the counts are too large to be held as tokens.
  Tokens(linalg::ColumnMatrix counts, std::size_t topics);

  /// Local. Calls `visit(position)` for every token, by document and then by word.
  void in_corpus_order(const std::function<void(std::size_t)>& visit) const;
  Index local() const { return static_cast<Index>(starts_.back()); }

  struct Run {
    /// A document, or a word within its slice.
    LocalIndex outer;
    std::size_t first;
    std::size_t end;
  };

  parallel::Partition slices;
  /// Of this rank's documents, and of the words of its slice.
  Buffer<Index> lengths;
  Buffer<Index> frequencies;
  Index total = 0;
  /// Whether runs are of one word, which is quicker where documents are short.
  bool by_word = false;
  /// For each slice.
  std::vector<std::vector<Run>> runs;
  /// For each token, its word within the slice, or its document; then a few spare entries.
  Buffer<LocalIndex> inner;

 private:
  void measure(std::size_t topics);
  /// Calls `visit(document, touched row, first position, count)`.
  template <class Visit>
  void for_each_cell(Visit visit) const;
  std::size_t group_of(LocalIndex row) const { return by_word ? row : slice_of_[row]; }

  linalg::ColumnMatrix counts_;
  Buffer<int> slice_of_;
  /// Where the tokens of each touched row, or of each slice, start.
  Buffer<std::size_t> starts_;
};

}  // namespace blendspace::methods
