#pragma once

#include "linalg/column_matrix.hpp"
#include "methods/topics/prior.hpp"
#include "parallel/arrays.hpp"

#include <cstdint>
#include <functional>
#include <vector>

namespace blendspace::methods {

struct TopicRequest {
  std::size_t topics = 1;
  Index iterations = 1;
  std::uint64_t seed = 0;
  /// Over each document's topics, and over each topic's words.
  Prior alpha;
  Prior beta;
  /// pLSA raises the E-step's probabilities to this power; 1 is plain EM.
  double temper = 1;
  parallel::Checkpoints* checkpoints = nullptr;
};

/// The tokens of each topic, or their expectations.
struct TopicFit {
  /// Local. Fills a row of `topics` numbers, for one of this rank's words or documents.
  using Row = std::function<void(Index, float*)>;

  parallel::Partition words;
  Row of_word;
  Row of_document;
  std::vector<double> totals;
  Prior alpha;
  Prior beta;
  /// Pairs of an iteration and the objective per token.
  std::vector<double> convergence;
  double log_likelihood_per_token = 0;
};

/// Collective. Each takes words by documents, and holds no array of tokens by topics.

/// Collapsed Gibbs sampling. The counts must be whole. The result depends on the rank count.
TopicFit fit_gibbs(linalg::ColumnMatrix counts, const TopicRequest& request);
TopicFit fit_variational(linalg::ColumnMatrix counts, const TopicRequest& request);
TopicFit fit_plsa(linalg::ColumnMatrix counts, const TopicRequest& request);

/// Collective. The priors and the curve, as a checkpoint holds them beside a method's own state.
void save_history(parallel::ArraySink& sink, const TopicFit& fit, Index iteration);

/// Local. Returns the iteration.
Index load_history(const parallel::ArraySource& saved, TopicFit& fit);

}  // namespace blendspace::methods
