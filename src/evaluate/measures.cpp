#include "evaluate/measures.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace blendspace::evaluate {
namespace {

/// Less their mean.
std::vector<double> centred_ranks(const Judged& pairs, double Judged::value_type::*side) {
  std::vector<double> sorted;
  for (const auto& pair : pairs) sorted.push_back(pair.*side);
  std::ranges::sort(sorted);
  std::vector<double> ranks;
  for (const auto& pair : pairs) {
    const auto [low, high] = std::equal_range(sorted.begin(), sorted.end(), pair.*side);
    ranks.push_back(static_cast<double>((low - sorted.begin()) - (sorted.end() - high)) / 2);
  }
  return ranks;
}

}  // namespace

double spearman(const Judged& pairs) {
  const std::vector<double> a = centred_ranks(pairs, &Judged::value_type::first);
  const std::vector<double> b = centred_ranks(pairs, &Judged::value_type::second);
  const auto product = [](const auto& x, const auto& y) {
    return std::inner_product(x.begin(), x.end(), y.begin(), 0.0);
  };
  const double spread = std::sqrt(product(a, a) * product(b, b));
  return spread > 0 ? product(a, b) / spread : 0;
}

double order_agreement(Judged pairs) {
  std::ranges::sort(pairs, {}, &Judged::value_type::second);
  std::vector<double> lower;
  double right = 0;
  double all = 0;
  for (std::size_t first = 0, end = 0; first < pairs.size(); first = end) {
    for (; end < pairs.size() && pairs[end].second == pairs[first].second; ++end) {
      const auto [low, high] = std::equal_range(lower.begin(), lower.end(), pairs[end].first);
      right += static_cast<double>(low - lower.begin()) + static_cast<double>(high - low) / 2;
      all += static_cast<double>(lower.size());
    }
    for (std::size_t i = first; i < end; ++i) lower.push_back(pairs[i].first);
    std::sort(lower.begin() + static_cast<Index>(first), lower.end());
    std::inplace_merge(lower.begin(), lower.begin() + static_cast<Index>(first), lower.end());
  }
  return all > 0 ? right / all : 0.5;
}

double best_threshold(Judged pairs) {
  std::ranges::sort(pairs);
  double threshold = pairs.front().first - 1;
  Index gain = 0;
  Index best_gain = 0;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    gain += pairs[i].second > 0 ? -1 : 1;
    const double next = i + 1 < pairs.size() ? pairs[i + 1].first : pairs[i].first + 2;
    if (next == pairs[i].first || gain <= best_gain) continue;
    best_gain = gain;
    threshold = (pairs[i].first + next) / 2;
  }
  return threshold;
}

double tie_aware_rank(std::span<const float> others, float target) {
  Index above = 0;
  Index tied = 1;
  for (const float score : others) {
    above += score > target ? 1 : 0;
    tied += score == target ? 1 : 0;
  }
  return static_cast<double>(above) + static_cast<double>(tied + 1) / 2;
}

double summed_precisions(std::span<const Tie> ties) {
  double sum = 0;
  Tie above;
  for (const auto& [results, relevant, gain] : ties) {
    // Given that one place holds a relevant result, the chance that another place of the tie does.
    const double other = results > 1 ? (relevant - 1) / (results - 1) : 0;
    for (Index before = 0; relevant > 0 && static_cast<double>(before) < results; ++before) {
      const auto places = static_cast<double>(before);
      sum +=
          relevant / results * (above.relevant + places * other + 1) / (above.results + places + 1);
    }
    above = {above.results + results, above.relevant + relevant};
  }
  return sum;
}

double relevant_within(std::span<const Tie> ties, double depth) {
  double count = 0;
  for (const auto& [results, relevant, gain] : ties) {
    count += relevant * std::clamp(depth / results, 0.0, 1.0);
    depth -= results;
  }
  return count;
}

double discounted_gain(std::span<const Tie> ties, Index depth) {
  double sum = 0;
  Index rank = 0;
  for (const Tie& tie : ties) {
    for (Index place = 0; static_cast<double>(place) < tie.results && rank < depth; ++place)
      sum += tie.gain / tie.results / std::log2(1 + static_cast<double>(++rank));
  }
  return sum;
}

void LabelTally::add(const std::set<std::string>& given, const std::set<std::string>& right) {
  for (const std::string& label : right) ++labels_[label].given_or_right;
  for (const std::string& label : given) {
    ++labels_[label].given_or_right;
    labels_[label].hits += right.contains(label) ? 1 : 0;
  }
}

double LabelTally::micro_f1() const {
  Counts all;
  for (const auto& [label, counts] : labels_)
    all = {all.hits + counts.hits, all.given_or_right + counts.given_or_right};
  return 2 * all.hits / all.given_or_right;
}

double LabelTally::macro_f1() const {
  double sum = 0;
  for (const auto& [label, counts] : labels_) sum += 2 * counts.hits / counts.given_or_right;
  return sum / static_cast<double>(labels_.size());
}

double calibration_error(const Judged& confidences) {
  constexpr std::size_t bins = 10;
  std::array<double, bins> gaps{};
  for (const auto& [confidence, gold] : confidences)
    gaps[std::min(bins - 1, static_cast<std::size_t>(confidence * bins))] +=
        confidence - (gold > 0 ? 1 : 0);
  double error = 0;
  for (const double gap : gaps) error += std::abs(gap);
  return error / static_cast<double>(confidences.size());
}

}  // namespace blendspace::evaluate
