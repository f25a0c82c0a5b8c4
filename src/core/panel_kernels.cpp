#include "core/panel_kernels.hpp"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "core/buffer.hpp"
#include "core/simd.hpp"

namespace blendspace::simd {
namespace {

/// Rows of one panel that stay in the first-level cache while the others stream past. Runs are too
/// short for the processor to see the stream, so each kernel prefetches the next. It must do so at
/// an even pace: a burst would fill the queue of misses and stall the arithmetic.
constexpr std::size_t run_rows = 192;
constexpr std::size_t tile_size = std::size_t{lanes} * lanes;

template <class T, int Bytes>
struct PanelKernels {
  using L = Lanes<T, Bytes>;
  /// How many sums of whole lanes the registers hold, beside what is added to them.
  static constexpr int most_sums = std::max(1, registers<Bytes> * 3 / 4 / L::parts);
  /// Where a panel's row is one register, loading a number for each product is the limit. Two
  /// panels then share that load.
  static constexpr std::size_t together = L::parts == 1 ? 2 : 1;

  static void prefetch_row(const T* panel, std::size_t row) {
    constexpr std::size_t per_line = 64 / sizeof(T);
    for (std::size_t l = 0; l < lanes; l += per_line)
      __builtin_prefetch(panel + row * lanes + l, 0, 2);
  }

  /// One of so many passes over a run, each for some of the right panel's lanes.
  template <std::size_t Panels, int Passes, int Pass>
  static void inner_pass(const std::array<const T*, Panels>& left, const T* right, std::size_t rows,
                         const std::array<const T*, Panels>& upcoming, double* sums) {
    constexpr int first = Pass * lanes / Passes;
    constexpr int count = (Pass + 1) * lanes / Passes - first;
    L sum[Panels][count] = {};
    const auto add_row = [&](std::size_t i) {
#pragma GCC unroll 2
      for (std::size_t p = 0; p < Panels; ++p) {
        const L row = L::load(left[p] + i * lanes);
#pragma GCC unroll 16
        for (int l = 0; l < count; ++l) sum[p][l] += right[i * lanes + first + l] * row;
      }
    };
    std::size_t i = 0;
    for (std::size_t next = Pass * run_rows / Passes; i + Passes <= rows; ++next) {
      for (const T* panel : upcoming) prefetch_row(panel, next);
#pragma GCC unroll 4
      for (int j = 0; j < Passes; ++j) add_row(i++);
    }
    for (; i < rows; ++i) add_row(i);
#pragma GCC unroll 2
    for (std::size_t p = 0; p < Panels; ++p) {
#pragma GCC unroll 16
      for (int l = 0; l < count; ++l) sum[p][l].add_to(sums + p * tile_size + (first + l) * lanes);
    }
  }

  /// For the left panels from `p` on, and the run from `first`.
  template <std::size_t Panels>
  static void inner_run(std::span<const T* const> left, std::size_t p, const T* right,
                        std::size_t first, std::size_t rows, double* sums) {
    std::array<const T*, Panels> runs;
    std::array<const T*, Panels> upcoming;
    for (std::size_t j = 0; j < Panels; ++j) {
      runs[j] = left[p + j] + first * lanes;
      const std::size_t next = p + j + Panels;
      upcoming[j] = left[next % left.size()] +
                    (next < left.size() ? first : std::min(first + run_rows, rows)) * lanes;
    }
    constexpr int passes = std::min<int>(lanes, (Panels * lanes + most_sums - 1) / most_sums);
    [&]<int... Pass>(std::integer_sequence<int, Pass...>) {
      (inner_pass<Panels, passes, Pass>(runs, right + first * lanes,
                                        std::min(run_rows, rows - first), upcoming,
                                        sums + p * tile_size),
       ...);
    }
    (std::make_integer_sequence<int, passes>());
  }

  /// Adds some rows of an input, times a tile for each output, to consecutive runs.
  template <std::size_t Outputs, int Rows>
  static void mix_rows(const T* input, const T* tiles, std::size_t tile_stride, const T* upcoming,
                       T* runs) {
    L sum[Outputs][Rows];
    const auto for_each_sum = [&](auto visit) {
#pragma GCC unroll 2
      for (std::size_t o = 0; o < Outputs; ++o) {
#pragma GCC unroll 16
        for (int r = 0; r < Rows; ++r) visit(sum[o][r], o, r);
      }
    };
    const auto place = [&](std::size_t o, int r) { return runs + (o * run_rows + r) * lanes; };
    for_each_sum([&](L& each, std::size_t o, int r) { each = L::load(place(o, r)); });
#pragma GCC unroll 16
    for (int l = 0; l < lanes; ++l) {
      if ((l + 1) * Rows / lanes > l * Rows / lanes) prefetch_row(upcoming, l * Rows / lanes);
      L weights[Outputs];
      for (std::size_t o = 0; o < Outputs; ++o)
        weights[o] = L::load(tiles + o * tile_stride + l * lanes);
      for_each_sum(
          [&](L& each, std::size_t o, int r) { each += input[r * lanes + l] * weights[o]; });
      // Otherwise GCC loads far ahead, and runs out of registers.
      asm volatile("" ::: "memory");
    }
    for_each_sum([&](const L& each, std::size_t o, int r) { each.store(place(o, r)); });
  }

  template <std::size_t Outputs>
  static void mix_run(const T* input, const T* tiles, std::size_t tile_stride, std::size_t rows,
                      const T* upcoming, T* runs) {
    constexpr int count = std::min(12, most_sums);
    std::size_t i = 0;
    for (; i + count <= rows; i += count) {
      mix_rows<Outputs, count>(input + i * lanes, tiles, tile_stride, upcoming + i * lanes,
                               runs + i * lanes);
    }
    for (; i < rows; ++i)
      mix_rows<Outputs, 1>(input + i * lanes, tiles, tile_stride, upcoming, runs + i * lanes);
  }
};

/// An input that adds to one output, or to that and the next.
struct Term {
  std::size_t input;
  std::size_t output;
  bool is_for_two;
};

template <class T>
std::vector<Term> nonzero_terms(const T* tiles, std::size_t inputs, std::size_t outputs,
                                std::size_t together) {
  std::vector<Term> terms;
  const auto is_used = [&](std::size_t o, std::size_t p) {
    const T* tile = tiles + (o * inputs + p) * tile_size;
    return std::any_of(tile, tile + tile_size, [](T x) { return x != 0; });
  };
  for (std::size_t o = 0; o < outputs; o += together) {
    for (std::size_t p = 0; p < inputs; ++p) {
      const bool first = is_used(o, p);
      const bool second = together > 1 && o + 1 < outputs && is_used(o + 1, p);
      if (first || second) terms.push_back({p, first ? o : o + 1, first && second});
    }
  }
  return terms;
}

}  // namespace

template <class T>
void add_inner_products(std::span<const T* const> left, const T* right, std::size_t rows,
                        double* sums) {
  dispatch([&](auto width) {
    using Kernels = PanelKernels<T, width>;
    for (std::size_t first = 0; first < rows; first += run_rows) {
      std::size_t p = 0;
      for (; p + Kernels::together <= left.size(); p += Kernels::together)
        Kernels::template inner_run<Kernels::together>(left, p, right, first, rows, sums);
      if constexpr (Kernels::together > 1) {
        if (p < left.size()) Kernels::template inner_run<1>(left, p, right, first, rows, sums);
      }
    }
  });
}

template <class T>
void mix_panels(std::span<const T* const> inputs, const T* tiles, std::span<T* const> outputs,
                std::size_t rows, bool add) {
  constexpr std::size_t run_size = run_rows * lanes;
  const std::size_t stride = inputs.size() * tile_size;
  Buffer<T> runs(outputs.size() * run_size);
  dispatch([&](auto width) {
    using Kernels = PanelKernels<T, width>;
    const std::vector<Term> terms =
        nonzero_terms(tiles, inputs.size(), outputs.size(), Kernels::together);
    for (std::size_t first = 0; first < rows; first += run_rows) {
      const std::size_t count = std::min(run_rows, rows - first);
      for (std::size_t o = 0; o < outputs.size(); ++o) {
        if (add) {
          std::copy_n(outputs[o] + first * lanes, count * lanes, &runs[o * run_size]);
        } else {
          std::fill_n(&runs[o * run_size], count * lanes, T{0});
        }
      }
      for (std::size_t t = 0; t < terms.size(); ++t) {
        const Term& term = terms[t];
        const T* upcoming = t + 1 < terms.size() ? inputs[terms[t + 1].input] + first * lanes
                                                 : inputs[terms[0].input] + (first + count) * lanes;
        const T* input = inputs[term.input] + first * lanes;
        const T* tile = tiles + term.output * stride + term.input * tile_size;
        T* run = &runs[term.output * run_size];
        if (Kernels::together > 1 && term.is_for_two) {
          Kernels::template mix_run<Kernels::together>(input, tile, stride, count, upcoming, run);
        } else {
          Kernels::template mix_run<1>(input, tile, stride, count, upcoming, run);
        }
      }
      for (std::size_t o = 0; o < outputs.size(); ++o)
        std::copy_n(&runs[o * run_size], count * lanes, outputs[o] + first * lanes);
    }
  });
}

template void add_inner_products(std::span<const float* const>, const float*, std::size_t, double*);
template void add_inner_products(std::span<const double* const>, const double*, std::size_t,
                                 double*);
template void mix_panels(std::span<const float* const>, const float*, std::span<float* const>,
                         std::size_t, bool);
template void mix_panels(std::span<const double* const>, const double*, std::span<double* const>,
                         std::size_t, bool);

}  // namespace blendspace::simd
