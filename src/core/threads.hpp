#pragma once

#include <cstddef>

namespace blendspace {

/// OpenBLAS maps this much for each thread that is in it, and waits for ever if it cannot.
inline constexpr std::size_t blas_buffer_bytes = std::size_t{129} << 20;

/// The address space that `ulimit -v` and `ulimit -d` still leave; infinity without them.
double address_space_left();

/// How many of `wanted` threads, this one included, have address space to compute in. At least 1.
int threads_with_room(int wanted);

/// How many of `wanted` further threads the system lets this process start now. It tries, since
/// `ulimit -u` and control groups count other processes too.
int threads_that_start(int wanted);

/// How many of `wanted` threads, this one included, pass both of those.
inline int usable_threads(int wanted) {
  return 1 + threads_that_start(threads_with_room(wanted) - 1);
}

}  // namespace blendspace
