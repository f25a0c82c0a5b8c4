#pragma once

#include <cstdint>
#include <functional>
#include <numeric>
#include <vector>

#include "linalg/column_matrix.hpp"
#include "parallel/arrays.hpp"

namespace blendspace::methods {

/// This rank's part of a table of counts whose rows are draws from one Dirichlet distribution.
struct CountTable {
  /// Visits the counts that are not 0, each with its component's position in `Prior::values`.
  std::function<void(const std::function<void(std::size_t, double)>&)> for_each_count;
  /// Visits each row's total, on one rank alone.
  std::function<void(const std::function<void(double)>&)> for_each_total;
};

struct Prior {
  double sum() const { return repeats * std::accumulate(values.begin(), values.end(), 0.0); }

  /// Collective. The log-probability of the counts, with the proportions integrated out.
  double evidence(parallel::Comm comm, const CountTable& counts) const;
  /// Collective. One step of Minka's fixed point, unless the prior was given.
  void learn(parallel::Comm comm, const CountTable& counts);

  std::vector<double> values;
  /// How many components share each value.
  double repeats = 1;
  bool is_fixed = false;
  /// Learning stops here.
  double highest = 1e4;
};

double digamma(double x);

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
