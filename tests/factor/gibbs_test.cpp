#include "factor/topics/sampler.hpp"
#include "parallel/comm.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <map>
#include <vector>

namespace blendspace::factor {
namespace {

constexpr std::size_t topic_count = 3;
constexpr double beta = 0.4;
constexpr std::array<float, topic_count> alpha{0.3F, 0.8F, 0.5F};

/// Five tokens, ascending by document and by word, so that either may be the outer side.
constexpr std::array<LocalIndex, 13> token_documents{0, 0, 0, 1, 1};
constexpr std::array<LocalIndex, 13> token_words{0, 0, 1, 1, 2};
using Assignment = std::array<Topic, 5>;

/// Up to a constant, as a product of predictive probabilities.
double joint_probability(const Assignment& topics) {
  double product = 1;
  for (std::size_t i = 0; i < topics.size(); ++i) {
    std::array<double, 3> counts{alpha[topics[i]], beta, 3 * beta};
    for (std::size_t j = 0; j < i; ++j) {
      if (topics[j] != topics[i]) continue;
      counts[0] += token_documents[j] == token_documents[i] ? 1 : 0;
      counts[1] += token_words[j] == token_words[i] ? 1 : 0;
      counts[2] += 1;
    }
    product *= counts[0] * counts[1] / counts[2];
  }
  return product;
}

std::map<Assignment, double> sampled_frequencies(bool by_word, int sweeps) {
  const auto& outer_of = by_word ? token_words : token_documents;
  const auto& inner_of = by_word ? token_documents : token_words;
  Assignment topics{};
  std::vector<Index> totals{5, 0, 0};
  Tallies outer;
  Tallies inner;
  for (int i = 0; i < 3; ++i) {
    outer.add_list(5, topic_count);
    inner.add_list(5, topic_count);
  }
  for (std::size_t i = 0; i < topics.size(); ++i) {
    outer[outer_of[i]].add(0);
    inner[inner_of[i]].add(0);
  }
  const std::vector<float> of_documents(alpha.begin(), alpha.end());
  const std::vector<float> of_words(topic_count, beta);
  Sampler sampler(by_word ? of_words : of_documents, by_word ? of_documents : of_words, totals,
                  3 * beta, parallel::Comm::world().size());
  std::map<Assignment, double> frequencies;
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    for (std::size_t first = 0, end = 0; first < topics.size(); first = end) {
      while (end < topics.size() && outer_of[end] == outer_of[first]) ++end;
      sampler.draw(outer[outer_of[first]], inner, {&inner_of[first], end - first}, &topics[first]);
    }
    frequencies[topics] += 1.0 / sweeps;
  }
  return frequencies;
}

}  // namespace

TEST(Gibbs, FrequenciesMatchTheExactPosterior) {
  for (const bool by_word : {false, true}) {
    const std::map<Assignment, double> frequencies = sampled_frequencies(by_word, 200'000);
    EXPECT_EQ(frequencies.size(), 243U);
    double total = 0;
    for (const auto& [topics, frequency] : frequencies) total += joint_probability(topics);
    double distance = 0;
    for (const auto& [topics, frequency] : frequencies)
      distance += std::abs(frequency - joint_probability(topics) / total) / 2;
    // Sampling noise alone gives about 0.012.
    EXPECT_LT(distance, 0.02);
  }
}

}  // namespace blendspace::factor
