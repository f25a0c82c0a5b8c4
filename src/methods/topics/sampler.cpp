#include "methods/topics/sampler.hpp"

#include <cstring>
#include <utility>

namespace blendspace::methods {

Sampler::Sampler(std::vector<float> outer_prior, std::vector<float> inner_prior,
                 std::span<Index> totals, double smoothing, std::uint64_t seed)
    : outer_prior_(std::move(outer_prior)),
      inner_prior_(std::move(inner_prior)),
      totals_(totals),
      smoothing_(static_cast<float>(smoothing)),
      random_(seed),
      outer_(totals.size(), 0),
      factors_(totals.size(), 0.0F),
      masses_(totals.size() + 3, 0.0F),
      block_masses_((totals.size() + block - 1) / block + 3, 0.0),
      sums_(totals.size()) {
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

inline int Sampler::draw_from_prior(float target) {
  const int topics = static_cast<int>(totals_.size());
  sums_.fill((topics + block - 1) / block, [&](int i) {
    const double* mass = &block_masses_[i];
    return FourFloats{static_cast<float>(mass[0]), static_cast<float>(mass[1]),
                      static_cast<float>(mass[2]), static_cast<float>(mass[3])};
  });
  const int chosen = sums_.place_of(target);
  target -= sums_.before(chosen);
  const int first = chosen * block;
  sums_.fill(std::min(block, topics - first), [&](int i) {
    FourFloats mass;
    std::memcpy(&mass, &masses_[first + i], sizeof mass);
    return mass;
  });
  return first + sums_.place_of(target);
}

/// Most tokens keep their topic, so the counts change only once it is known that this one does not.
inline int Sampler::redraw(TopicCountList list, int old) {
  float* factors = factors_.data();
  const float without = (static_cast<float>(outer_[old] - 1) + outer_prior_[old]) /
                        (static_cast<float>(totals_[old] - 1) + smoothing_);
  const float with = std::exchange(factors[old], without);
  static_assert(TopicCountList::stride == 4);
  TopicCount* const entries = list.begin();
  FourInts places{0, 1, 2, 3};
  FourInts places_of_old{};
  const float sum = sums_.fill(list.size(), [&](int i) {
    const TopicCount* at = entries + i;
    FourInts front;
    FourInts back;
    std::memcpy(&front, at, sizeof front);
    std::memcpy(&back, at + 2, sizeof back);
    const FourInts counts = picked<1, 3, 5, 7>(front, back);
    const FourInts is_old = (picked<0, 2, 4, 6>(front, back) == old) & (counts > 0);
    places_of_old |= is_old & places;
    places += 4;
    // True is −1, which leaves the token itself out.
    return __builtin_convertvector(counts + is_old, FourFloats) *
           FourFloats{factors[at[0].topic], factors[at[1].topic], factors[at[2].topic],
                      factors[at[3].topic]};
  });
  TopicCount* const of_old = entries + sum_of(places_of_old);
  const float of_prior = static_cast<float>(mass_) + (without - with) * inner_prior_[old];
  const float target = static_cast<float>(static_cast<std::int64_t>(random_.next() >> 40)) *
                       0x1p-24F * (sum + of_prior);
  int topic = 0;
  if (target < sum) {
    TopicCount* at = entries + sums_.place_of(target);
    topic = at->topic;
    factors[old] = with;
    if (topic == old) return old;
    ++at->count;
    list.remove(of_old);
    shift(old, -1);
  } else {
    shift(old, -1);
    topic = draw_from_prior(target - sum);
    list.remove(of_old);
    list.add(topic);
  }
  shift(topic, 1);
  if (outer_[topic] == 1) touched_.push_back(topic);
  return topic;
}

void Sampler::draw(TopicCountList outer, SparseCounts& inner, std::span<const LocalIndex> inner_of,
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
    const TopicCount* soon = &inner.cells[inner.starts[upcoming(i + 3)]];
    for (int line = 0; line < 4; ++line) __builtin_prefetch(soon + 8 * line);
    topics[i] = static_cast<Topic>(redraw(inner[inner_of[i]], topics[i]));
  }
  outer.clear();
  for (const int topic : touched_) {
    if (outer_[topic] == 0) continue;
    outer.append({topic, std::exchange(outer_[topic], 0)});
    refresh(topic);
  }
}

}  // namespace blendspace::methods
