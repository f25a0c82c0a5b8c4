#pragma once

#include <cstdint>
#include <vector>

#include "core/simd.hpp"
#include "methods/topics/topics.hpp"
#include "parallel/halo.hpp"

namespace blendspace::methods {

/// How expected counts become the weights whose products share a token out among the topics.
struct Weighting {
  /// Given, the weights are variational Bayes's exp E[log p]; otherwise p to the power `temper`.
  const Prior* alpha = nullptr;
  const Prior* beta = nullptr;
  float temper = 1;
};

/// The expected tokens of each topic in each word and document: the state of EM. Functions are
/// collective. A rank owns an even share of the words, and fetches those of its documents.
class Expectation {
 public:
  /// Starts at random, alike on any number of ranks.
  Expectation(linalg::ColumnMatrix counts, std::size_t topic_count, std::uint64_t seed);

  /// One EM step, with `rounds` updates of each document. Returns Σ count × log Σ weights, for the
  /// state as it was.
  double step(const Weighting& weighting, int rounds);
  /// The same sum, without a step.
  double measure(const Weighting& weighting);
  /// Σ count × E[log p] over both tables, which the variational bound takes off the evidence.
  double expected_logarithms(const Prior& alpha, const Prior& beta) const;

  CountTable document_counts() const;
  CountTable word_counts() const;
  void save(parallel::ArraySink& sink) const;
  void load(const parallel::ArraySource& saved);

  const linalg::ColumnMatrix matrix;
  const std::size_t topics;
  /// Of a row of `words` and `documents`.
  const std::size_t stride;
  Buffer<float> words;
  Buffer<float> documents;
  std::vector<double> totals;
  double tokens = 0;

 private:
  Buffer<float> word_weights(const Weighting& weighting) const;
  double visit_documents(const Weighting& weighting, int rounds, const Buffer<float>& weights,
                         Buffer<float>& word_sums);
  void add_up();

  parallel::Halo halo_;
  Buffer<double> lengths_;
};

}  // namespace blendspace::methods
