#pragma once

#include <array>
#include <vector>

#include "curation/duplicates/examples.hpp"
#include "parallel/arrays.hpp"

namespace blendspace::curation {

/// Says how likely two entries are to be one.
///
/// A classifier tells planted duplicates of each overlap from the real candidates. That gives
/// likelihood ratios, and a chance needs the number of real duplicates too. It is estimated from
/// the best-scoring planted pairs: if a tenth of them pass a score that 30 real pairs pass, there
/// are at most 300 (Blanchard et al. 2010). A base without duplicates has no real pair up there,
/// and so gets no confidence.
///
/// That step is linear, since a network would learn to tell the real duplicates from the planted
/// ones. The likely duplicates are then left out of the real candidates, and a small network is
/// fitted.
class PairJudge {
 public:
  /// Local, and the same on every rank.
  PairJudge(const PairExamples& examples, std::uint64_t seed);
  /// Local. What `save` wrote.
  explicit PairJudge(const parallel::ArraySource& saved);
  static bool is_in(const parallel::ArraySource& saved);
  /// Collective.
  void save(parallel::ArraySink& sink) const;

  float log_odds(const PairComparison& compared) const;

 private:
  using Ratios = std::array<float, overlap_count>;
  Ratios log_ratios(const PairFeatures& features) const;
  void standardise(const PairExamples& examples);
  void train(const PairExamples& examples, std::span<const float> shares, Index steps,
             std::uint64_t seed);
  void estimate_counts(const PairExamples& examples);

  /// For each feature: its mean among the real candidates, and 1 over its spread.
  std::vector<float> means_;
  std::vector<float> scales_;
  std::vector<float> weights_;
  /// For each kinship and overlap: the real duplicates for each planted one.
  std::vector<float> priors_;
};

}  // namespace blendspace::curation
