#include <gtest/gtest.h>

#include <cmath>

#include "methods/topics/topics.hpp"
#include "support/matrices.hpp"

namespace blendspace::methods {
namespace {

/// Words by documents. Two kinds of document share no word, and each has its words in one ratio.
linalg::Dense two_kinds() {
  return linalg::Dense{
      {10, 20, 0, 0, 0}, {30, 60, 0, 0, 0}, {0, 0, 10, 20, 10}, {0, 0, 10, 20, 10}};
}

TopicFit fitted(TopicFit (*fit)(linalg::ColumnMatrix, const TopicRequest&), std::size_t topics) {
  parallel::Checkpoints none;
  return fit(distributed(two_kinds()), {.topics = topics,
                                        .iterations = 60,
                                        .seed = 1,
                                        .alpha = {std::vector(topics, 0.1), 1, true},
                                        .beta = {{0.5}, 4, true},
                                        .checkpoints = &none});
}

TEST(Plsa, OneTopicIsTheUnigramModel) {
  double expected = 0;
  for (const double share : {0.15, 0.45, 0.2, 0.2}) expected += share * std::log(share);
  EXPECT_NEAR(fitted(fit_plsa, 1).log_likelihood_per_token, expected, 1e-5);
}

TEST(Plsa, ClimbsToTheExactFitOfSeparableTopics) {
  const TopicFit fit = fitted(fit_plsa, 2);
  EXPECT_NEAR(fit.log_likelihood_per_token,
              0.15 * std::log(0.25) + 0.45 * std::log(0.75) + 0.4 * std::log(0.5), 1e-4);
  EXPECT_NEAR(std::ranges::max(fit.totals), 120, 1e-2);
  // Iterations and objectives take turns.
  for (std::size_t i = 3; i < fit.convergence.size(); i += 2)
    EXPECT_GE(fit.convergence[i], fit.convergence[i - 2] - 1e-6) << i;
}

TEST(Variational, WithOneTopicTheBoundIsTheDirichletMultinomialEvidence) {
  double evidence = std::lgamma(2) - std::lgamma(202);
  for (const double count : {30, 90, 40, 40})
    evidence += std::lgamma(count + 0.5) - std::lgamma(0.5);
  EXPECT_NEAR(fitted(fit_variational, 1).log_likelihood_per_token, evidence / 200, 1e-4);
}

}  // namespace
}  // namespace blendspace::methods
