#pragma once

#include <cstdint>

namespace blendspace {

/// The SplitMix64 finaliser: a bijection that spreads every input bit over the output.
constexpr std::uint64_t mix(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9ULL;
  x = (x ^ (x >> 27)) * 0x94d049bb133111ebULL;
  return x ^ (x >> 31);
}

constexpr std::uint64_t mix(std::uint64_t a, std::uint64_t b) {
  return mix(mix(a + 0x9e3779b97f4a7c15ULL) + b);
}

/// The `i`th of the positions below `count`, in a scattered order. A prime stride meets each once.
constexpr std::uint64_t scattered(std::uint64_t i, std::uint64_t count) {
  constexpr std::uint64_t stride = 1'000'003;
  return i * (count % stride == 0 ? 1 : stride) % count;
}

/// A seeded stream. Seed one per global row, `Random(mix(seed, row))`, and the numbers do not
/// depend on the rank count.
class Random {
 public:
  explicit constexpr Random(std::uint64_t seed) : state_(seed) {}

  constexpr std::uint64_t next() { return mix(state_ += 0x9e3779b97f4a7c15ULL); }
  /// In [0, 1).
  constexpr double uniform() { return static_cast<double>(next() >> 11) * 0x1p-53; }
  /// In [0, bound).
  constexpr std::uint64_t below(std::uint64_t bound) {
    return static_cast<std::uint64_t>((static_cast<__uint128_t>(next()) * bound) >> 64);
  }

 private:
  std::uint64_t state_;
};

}  // namespace blendspace
