#pragma once

#include <bit>
#include <cstdint>

/// float32 functions without branches or calls, so that loops over them vectorise. Their relative
/// error is below 1e-5.
namespace blendspace::simd {

/// Arguments below −80 count as −80, which keeps products clear of subnormal numbers.
inline float exp(float x) {
  const float power = (x < -80.0F ? -80.0F : x) * 1.44269504F;
  const std::int32_t whole = static_cast<std::int32_t>(power + 127.5F);
  const float r = (power - static_cast<float>(whole - 127)) * 0.693147181F;
  const float series =
      1 +
      r * (1 + r * (0.5F + r * (1.0F / 6 + r * (1.0F / 24 + r * (1.0F / 120 + r * (1.0F / 720))))));
  return series * std::bit_cast<float>(whole << 23);
}

/// For a positive, normal argument.
inline float log(float x) {
  constexpr std::int32_t root_half = 0x3f3504f3;
  const std::int32_t shifted = std::bit_cast<std::int32_t>(x) - root_half;
  const float mantissa = std::bit_cast<float>((shifted & 0x7fffff) + root_half);
  const float s = (mantissa - 1) / (mantissa + 1);
  const float square = s * s;
  return static_cast<float>(shifted >> 23) * 0.693147181F +
         2 * s * (1 + square * (1.0F / 3 + square * (0.2F + square * (1.0F / 7))));
}

/// exp(ψ(x)) for x > 0: three steps of the recurrence, and then the asymptotic series.
inline float exp_digamma(float x) {
  const float z = x + 2.5F;
  const float inverse = 1 / z;
  const float steps = 1 / x + (2 * x + 3) / ((x + 1) * (x + 2));
  return (z + inverse * (1.0F / 24 - inverse * inverse * (37.0F / 5760))) * exp(-steps);
}

}  // namespace blendspace::simd
