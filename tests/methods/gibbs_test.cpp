#include "methods/topics/sampler.hpp"
#include "parallel/comm.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <map>
#include <numeric>
#include <vector>

namespace blendspace::methods {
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
  SparseCounts outer;
  SparseCounts inner;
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

TEST(Gibbs, OneTokenFollowsItsConditionalAmongManyTopics) {
  // Neither the topics nor the list fill their last block.
  constexpr int topics = 71;
  constexpr int draws = 400'000;
  constexpr double smoothing = 2;
  SparseCounts lists;
  lists.add_list(1, topics);
  lists.add_list(1000, topics);
  std::vector<float> outer_prior;
  std::vector<float> inner_prior;
  std::vector<Index> totals;
  std::vector<double> expected;
  for (int t = 0; t < topics; ++t) {
    const int others = t % 5 == 0 ? 1 + t % 3 : 0;
    for (int i = 0; i < others; ++i) lists[1].add(t);
    outer_prior.push_back(0.1F * static_cast<float>(1 + t % 4));
    inner_prior.push_back(0.1F * static_cast<float>(1 + t % 7));
    totals.push_back(5 + t % 11);
    expected.push_back(outer_prior[t] * (static_cast<double>(others) + inner_prior[t]) /
                       (static_cast<double>(totals[t]) + smoothing));
  }
  Topic topic = 1;
  lists[0].add(topic);
  lists[1].add(topic);
  ++totals[topic];
  Sampler sampler(outer_prior, inner_prior, totals, smoothing, parallel::Comm::world().size());
  const std::array<LocalIndex, 9> inner_of{1};
  std::vector<double> seen(topics, 0.0);
  for (int i = 0; i < draws; ++i) {
    sampler.draw(lists[0], lists, {inner_of.data(), 1}, &topic);
    ++seen[topic];
  }
  const double total = std::accumulate(expected.begin(), expected.end(), 0.0);
  for (int t = 0; t < topics; ++t) {
    const double mean = draws * expected[t] / total;
    EXPECT_NEAR(seen[t], mean, 5 * std::sqrt(mean)) << "topic " << t;
  }
}

}  // namespace blendspace::methods
