#include "core/simd.hpp"

#include <algorithm>
#include <cstdlib>
#include <string_view>

namespace blendspace::simd {
namespace {

Target best_supported() {
#if defined(__x86_64__)
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
      !__builtin_cpu_supports("bmi2"))
    return Target::portable;
  const bool wide = __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
                    __builtin_cpu_supports("avx512dq");
  return wide ? Target::avx512 : Target::avx2;
#else
  return Target::portable;
#endif
}

Target most_allowed() {
  const char* setting = std::getenv("BLENDSPACE_KERNELS");
  const std::string_view name = setting != nullptr ? setting : "";
  return name == "portable" ? Target::portable : name == "avx2" ? Target::avx2 : Target::avx512;
}

}  // namespace

Target target() {
  static const Target chosen = std::min(best_supported(), most_allowed());
  return chosen;
}

}  // namespace blendspace::simd
