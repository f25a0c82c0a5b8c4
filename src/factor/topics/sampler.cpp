#include "factor/topics/sampler.hpp"

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace blendspace::factor {

Sampler::Sampler(std::vector<float> outer_prior, std::vector<float> inner_prior,
                 std::span<Index> totals, double smoothing, std::uint64_t seed)
    : outer_prior_(std::move(outer_prior)),
      inner_prior_(std::move(inner_prior)),
      totals_(totals),
      smoothing_(static_cast<float>(smoothing)),
      random_(seed),
      outer_(totals.size(), 0),
      factors_(totals.size(), 0.0F),
      masses_(totals.size(), 0.0F),
      block_masses_((totals.size() + block - 1) / block, 0.0),
      running_(totals.size()) {
  for (int t = 0; t < std::ssize(totals); ++t) refresh(t);
}

inline void Sampler::refresh(int topic) {
  factors_[topic] = (static_cast<float>(outer_[topic]) + outer_prior_[topic]) /
                    (static_cast<float>(totals_[topic]) + smoothing_);
  const float mass = factors_[topic] * inner_prior_[topic];
  const double change = static_cast<double>(mass) - std::exchange(masses_[topic], mass);
  block_masses_[static_cast<unsigned>(topic) / block] += change;
  mass_ += change;
}

inline void Sampler::shift(int topic, int by) {
  outer_[topic] += by;
  totals_[topic] += by;
  refresh(topic);
}

int Sampler::draw_from_prior(double target) const {
  int b = 0;
  for (; b + 1 < std::ssize(block_masses_) && target >= block_masses_[b]; ++b)
    target -= block_masses_[b];
  int topic = b * block;
  const int last = std::min(topic + block, static_cast<int>(masses_.size())) - 1;
  for (auto left = static_cast<float>(target); topic < last && left >= masses_[topic]; ++topic)
    left -= masses_[topic];
  return topic;
}

void Sampler::draw(TallyList outer, Tallies& inner, std::span<const LocalIndex> inner_of,
                   Topic* topics) {
  touched_.clear();
  for (const auto [topic, count] : outer) {
    outer_[topic] = count;
    refresh(topic);
    touched_.push_back(topic);
  }
  const float* factors = factors_.data();
  float* running = running_.data();
  // The tokens that follow belong to the next outer thing, and the array ends in spare entries.
  const LocalIndex* upcoming = inner_of.data();
  for (std::size_t i = 0; i < inner_of.size(); ++i) {
    __builtin_prefetch(&inner.starts[upcoming[i + 8] < inner.size() ? upcoming[i + 8] : 0]);
    __builtin_prefetch(
        &inner.cells[inner.starts[upcoming[i + 4] < inner.size() ? upcoming[i + 4] : 0]]);
    const TallyList list = inner[inner_of[i]];
    const Tally* tallies = list.begin();
    const int size = list.size();
    const int old = topics[i];
    shift(old, -1);
    float sum = 0;
    for (int j = 0; j < size; ++j) {
      sum += factors[tallies[j].topic] *
             static_cast<float>(tallies[j].count - (tallies[j].topic == old ? 1 : 0));
      running[j] = sum;
    }
    const double target = random_.uniform() * (sum + mass_);
    int place = 0;
    while (target < sum && running[place] <= target) ++place;
    const int topic = target < sum ? tallies[place].topic : draw_from_prior(target - sum);
    shift(topic, 1);
    if (topic == old) continue;
    if (target < sum) ++list.begin()[place].count;
    list.remove(old);
    if (target >= sum) list.add(topic);
    if (outer_[topic] == 1) touched_.push_back(topic);
    topics[i] = static_cast<Topic>(topic);
  }
  outer.clear();
  for (const int topic : touched_) {
    if (outer_[topic] == 0) continue;
    outer.append({topic, std::exchange(outer_[topic], 0)});
    refresh(topic);
  }
}

}  // namespace blendspace::factor
