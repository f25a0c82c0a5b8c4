#include "factor/topics/sampler.hpp"

#include <algorithm>
#include <array>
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
      block_masses_((totals.size() + block - 1) / block, 0.0) {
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

inline int Sampler::draw_from_prior(double target) const {
  int b = 0;
  for (; b + 1 < std::ssize(block_masses_) && target >= block_masses_[b]; ++b)
    target -= block_masses_[b];
  int topic = b * block;
  const int last = std::min(topic + block, static_cast<int>(masses_.size())) - 1;
  for (auto left = static_cast<float>(target); topic < last && left >= masses_[topic]; ++topic)
    left -= masses_[topic];
  return topic;
}

/// Most tokens keep their topic, so the counts change only once it is known that this one does not.
inline int Sampler::redraw(TallyList list, int old) {
  float* factors = factors_.data();
  const float without = (static_cast<float>(outer_[old] - 1) + outer_prior_[old]) /
                        (static_cast<float>(totals_[old] - 1) + smoothing_);
  const float with = std::exchange(factors[old], without);
  const auto weight = [&](const Tally& tally) {
    return factors[tally.topic] * static_cast<float>(tally.count);
  };
  std::array<float, TallyList::stride> sums{-without};
  for (const Tally* at = list.begin(); at < list.end(); at += TallyList::stride) {
    for (int j = 0; j < TallyList::stride; ++j) sums[j] += weight(at[j]);
  }
  const float sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
  const float of_prior = static_cast<float>(mass_) + (without - with) * inner_prior_[old];
  float target = static_cast<float>(static_cast<std::int64_t>(random_.next() >> 40)) * 0x1p-24F *
                 (sum + of_prior);
  int topic = 0;
  if (target < sum) {
    Tally* at = list.begin();
    for (; at + 1 < list.end(); ++at) {
      target -= factors[at->topic] * static_cast<float>(at->count - (at->topic == old ? 1 : 0));
      if (target < 0) break;
    }
    topic = at->topic;
    factors[old] = with;
    if (topic == old) return old;
    ++at->count;
    list.remove(old);
    shift(old, -1);
  } else {
    shift(old, -1);
    topic = draw_from_prior(target - sum);
    list.remove(old);
    list.add(topic);
  }
  shift(topic, 1);
  if (outer_[topic] == 1) touched_.push_back(topic);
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
  // The tokens that follow belong to the next outer thing, and the array ends in spare entries.
  const auto upcoming = [&, all = inner_of.data()](std::size_t i) {
    return all[i] < inner.size() ? all[i] : 0;
  };
  for (std::size_t i = 0; i < inner_of.size(); ++i) {
    __builtin_prefetch(&inner.starts[upcoming(i + 8)]);
    const Tally* soon = &inner.cells[inner.starts[upcoming(i + 3)]];
    __builtin_prefetch(soon);
    __builtin_prefetch(soon + 8);
    topics[i] = static_cast<Topic>(redraw(inner[inner_of[i]], topics[i]));
  }
  outer.clear();
  for (const int topic : touched_) {
    if (outer_[topic] == 0) continue;
    outer.append({topic, std::exchange(outer_[topic], 0)});
    refresh(topic);
  }
}

}  // namespace blendspace::factor
