#pragma once

#include <cstddef>
#include <type_traits>

/// Loops compiled once for each instruction set, of which the machine's best is chosen at run time.
namespace blendspace::simd {

/// The portable code has vectors of 16 bytes, which are SSE2 on x86 and NEON on Arm.
enum class Target { portable, avx2, avx512 };

/// The best that this processor has, or less if BLENDSPACE_KERNELS is `avx2` or `portable`.
Target target();

/// The bytes in a vector register.
template <int Bytes>
using Width = std::integral_constant<int, Bytes>;

/// How many vector registers there are, which decides how many sums a kernel keeps at once.
template <int Bytes>
#if defined(__aarch64__)
inline constexpr int registers = 32;
#else
inline constexpr int registers = Bytes == 64 ? 32 : 16;
#endif

namespace detail {
#if defined(__x86_64__)
template <class Kernel>
[[gnu::target("avx512f,avx512vl,avx512bw,avx512dq,avx2,fma,bmi2"), gnu::flatten,
  gnu::noinline]] void
on_avx512(Kernel& kernel) {
  kernel(Width<64>());
}
template <class Kernel>
[[gnu::target("avx2,fma,bmi2"), gnu::flatten, gnu::noinline]] void on_avx2(Kernel& kernel) {
  kernel(Width<32>());
}
#endif
template <class Kernel>
[[gnu::flatten, gnu::noinline]] void on_any(Kernel& kernel) {
  kernel(Width<16>());
}
}  // namespace detail

/// Calls `kernel(width)`. All that it calls inline is compiled for the chosen instructions.
template <class Kernel>
void dispatch(Kernel kernel) {
#if defined(__x86_64__)
  if (target() == Target::avx512) return detail::on_avx512(kernel);
  if (target() == Target::avx2) return detail::on_avx2(kernel);
#endif
  detail::on_any(kernel);
}

/// Sixteen float32 numbers are one cache line.
inline constexpr int lanes = 16;

/// `lanes` numbers, in as many registers as that takes.
template <class T, int Bytes>
struct Lanes {
  static constexpr int per_part = Bytes / sizeof(T);
  static constexpr int parts = lanes / per_part;
  template <class U>
  using Vector [[gnu::vector_size(per_part * sizeof(U)), gnu::aligned(sizeof(U))]] = U;
  Vector<T> part[parts];

  template <class U>
  static Lanes load(const U* from) {
    Lanes x;
    for (int p = 0; p < parts; ++p) {
      x.part[p] = __builtin_convertvector(*reinterpret_cast<const Vector<U>*>(from + p * per_part),
                                          Vector<T>);
    }
    return x;
  }
  template <class U>
  void store(U* to) const {
    for (int p = 0; p < parts; ++p) {
      *reinterpret_cast<Vector<U>*>(to + p * per_part) =
          __builtin_convertvector(part[p], Vector<U>);
    }
  }
  template <class U>
  void add_to(U* to) const {
    for (int p = 0; p < parts; ++p) {
      *reinterpret_cast<Vector<U>*>(to + p * per_part) +=
          __builtin_convertvector(part[p], Vector<U>);
    }
  }
  /// As they would come back from float32.
  Lanes rounded() const {
    Lanes x;
    for (int p = 0; p < parts; ++p) {
      x.part[p] =
          __builtin_convertvector(__builtin_convertvector(part[p], Vector<float>), Vector<T>);
    }
    return x;
  }
  T sum() const {
    Vector<T> all = part[0];
    for (int p = 1; p < parts; ++p) all += part[p];
    return folded<per_part>(all);
  }

  Lanes& operator+=(const Lanes& b) {
    for (int p = 0; p < parts; ++p) part[p] += b.part[p];
    return *this;
  }
  friend Lanes operator+(Lanes a, const Lanes& b) { return a += b; }
  friend Lanes operator-(Lanes a, const Lanes& b) {
    for (int p = 0; p < parts; ++p) a.part[p] -= b.part[p];
    return a;
  }
  friend Lanes operator*(Lanes a, const Lanes& b) {
    for (int p = 0; p < parts; ++p) a.part[p] *= b.part[p];
    return a;
  }
  friend Lanes operator*(T factor, Lanes a) {
    for (int p = 0; p < parts; ++p) a.part[p] *= factor;
    return a;
  }

 private:
  template <int Count, class V>
  static T folded(const V& all) {
    if constexpr (Count == 2) {
      return all[0] + all[1];
    } else {
      using Half [[gnu::vector_size(Count / 2 * sizeof(T))]] = T;
      Half halves[2];
      __builtin_memcpy(halves, &all, sizeof halves);
      return folded<Count / 2>(halves[0] + halves[1]);
    }
  }
};

/// The empty statement keeps GCC from deleting a loop that only prefetches.
inline void prefetch(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");
}

/// A count rounded up to whole lanes.
constexpr std::size_t padded(std::size_t count) { return (count + lanes - 1) / lanes * lanes; }

/// For rows whose length is `padded`.
template <int Bytes>
float dot(Width<Bytes> /*width*/, const float* a, const float* b, std::size_t length) {
  using L = Lanes<float, Bytes>;
  L sum{};
  for (std::size_t i = 0; i < length; i += lanes) sum += L::load(a + i) * L::load(b + i);
  return sum.sum();
}
template <int Bytes>
void add_scaled(Width<Bytes> /*width*/, float factor, const float* from, float* to,
                std::size_t length) {
  for (std::size_t i = 0; i < length; i += lanes)
    (factor * Lanes<float, Bytes>::load(from + i)).add_to(to + i);
}

}  // namespace blendspace::simd
