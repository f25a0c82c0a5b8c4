#include "learning/ranking/completeness.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>

namespace blendspace::learning {
namespace {

constexpr double held_out_tenth = 0.1;

struct Population {
  ScoreHistogram scores;
  BaseCounts counts{};
};

/// The expected counts where triples thin out as scores rise, each is true with `truth(score)`, and
/// the base has `share` of the true ones.
Population population_of(double share, const std::function<double(double)>& truth) {
  Population made;
  for (std::size_t b = 0; b < ScoreHistogram::size; ++b) {
    const double score = ScoreHistogram::score_of(b);
    if (score < -10 || score > 8) continue;
    const double triples = 200 + 30 * std::exp(-score);
    const double asserted = triples * truth(score) * share;
    const double held_out = asserted * held_out_tenth;
    made.scores.bins[b] = {{2 * held_out, 2 * held_out},
                           {2 * (triples - asserted), 2 * (triples - asserted)}};
    made.counts.asserted += asserted;
    made.counts.held_out += held_out;
  }
  return made;
}

double levelling_off(double score) { return 1 / (1 + std::exp(-2 * score)); }

TEST(Completeness, IsTheLevelOfTheBestSupported) {
  for (const double share : {0.3, 0.6, 0.9, 0.98}) {
    const auto [scores, counts] = population_of(share, levelling_off);
    const Completeness found(scores, counts, {});
    EXPECT_TRUE(found.is_known());
    EXPECT_NEAR(found.share().mean, share, 0.03);
    const predict::ConfidenceCurve curve = found.curve(scores, 0);
    for (const float score : {-3.0F, 0.0F, 1.0F, 6.0F}) {
      // Bayes' rule, for a triple that the base lacks.
      const double truth = levelling_off(score);
      EXPECT_NEAR(curve.at(score), (1 - share) * truth / (1 - share * truth), 0.12);
      EXPECT_NEAR(curve.at(score, predict::Standing::known), truth, 0.12);
    }
  }
}

TEST(Completeness, IsUnknownWhereTheOddsNeverLevelOff) {
  const auto [scores, counts] =
      population_of(0.5, [](double score) { return std::exp(0.8 * (score - 8)); });
  const Completeness found(scores, counts, {});
  EXPECT_FALSE(found.is_known());
  EXPECT_LE(found.share().low, 0.5);
  const predict::ConfidenceCurve curve = found.curve(scores, 0);
  EXPECT_LT(curve.at(8), 0.7);
  EXPECT_LT(curve.at(8, predict::Standing::linked), curve.at(8));
}

TEST(Completeness, FollowsScoresThatHaveMovedHalfway) {
  const auto [scores, counts] = population_of(0.6, levelling_off);
  ScoreHistogram moved = scores;
  constexpr int bins = 14;
  std::shift_right(moved.bins.begin(), moved.bins.end(), bins);
  EXPECT_NEAR(Completeness(scores, counts, {}).shift(scores, moved),
              bins * ScoreHistogram::width / 2, 1e-9);
}

}  // namespace
}  // namespace blendspace::learning
