#include "linalg/panel.hpp"

#include <algorithm>

namespace blendspace::linalg {
namespace {

/// Rows of one panel that stay in the first-level cache while the others stream past.
constexpr std::size_t run_rows = 192;

/// How many sums of whole lanes the registers hold at once.
template <class T, int Bytes>
constexpr int tile = std::max(1, (Bytes == 64 ? 16 : 8) / simd::Lanes<T, Bytes>::parts);

template <class T, int Bytes>
void add_inner_products(const T* left, const T* right, std::size_t rows, const T* upcoming,
                        double* sums) {
  using L = simd::Lanes<T, Bytes>;
  constexpr int count = tile<T, Bytes>;
  for (int first = 0; first < lanes; first += count) {
    L sum[count] = {};
    for (std::size_t i = 0; i < rows; ++i) {
      __builtin_prefetch(upcoming + i * lanes, 0, 2);
      const L row = L::load(right + i * lanes);
#pragma GCC unroll 16
      for (int l = 0; l < count; ++l) sum[l] += left[i * lanes + first + l] * row;
    }
    T held[count][lanes];
    for (int l = 0; l < count; ++l) sum[l].store(held[l]);
    for (int l = 0; l < count * lanes; ++l) sums[first * lanes + l] += held[l / lanes][l % lanes];
  }
}

template <class T, int Bytes, int Rows>
void add_mixed_rows(const T* input, const T* mixing, const T* upcoming, T* output) {
  using L = simd::Lanes<T, Bytes>;
  L sum[Rows];
  for (int r = 0; r < Rows; ++r) {
    __builtin_prefetch(upcoming + r * lanes, 0, 2);
    sum[r] = L::load(output + r * lanes);
  }
#pragma GCC unroll 1
  for (int l = 0; l < lanes; ++l) {
    const L weights = L::load(mixing + l * lanes);
#pragma GCC unroll 16
    for (int r = 0; r < Rows; ++r) sum[r] += input[r * lanes + l] * weights;
  }
  for (int r = 0; r < Rows; ++r) sum[r].store(output + r * lanes);
}

template <class T, int Bytes>
void add_mixed(const T* input, const T* mixing, std::size_t rows, const T* upcoming, T* output) {
  constexpr int count = std::min(12, tile<T, Bytes>);
  std::size_t i = 0;
  for (; i + count <= rows; i += count) {
    add_mixed_rows<T, Bytes, count>(input + i * lanes, mixing, upcoming + i * lanes,
                                    output + i * lanes);
  }
  for (; i < rows; ++i)
    add_mixed_rows<T, Bytes, 1>(input + i * lanes, mixing, upcoming, output + i * lanes);
}

/// The run that follows that of `panels[p]` at `first`. Runs are too short for the processor to
/// see the stream by itself.
template <class T>
const T* next_run(const PanelList<T>& panels, std::size_t p, std::size_t first) {
  if (p + 1 < panels.size()) return panels[p + 1]->data() + first * lanes;
  return panels[0]->data() + std::min((first + run_rows) * lanes, panels[0]->size());
}

}  // namespace

template <class T>
Dense inner_products(parallel::Comm comm, const PanelList<T>& left, const Panel<T>& right) {
  const std::size_t rows = right.size() / lanes;
  Dense sums = Dense::Zero(lanes, std::ssize(left) * lanes);
  simd::dispatch([&](auto width) {
    for (std::size_t first = 0; first < rows; first += run_rows) {
      for (std::size_t p = 0; p < left.size(); ++p) {
        add_inner_products<T, width>(left[p]->data() + first * lanes, right.data() + first * lanes,
                                     std::min(run_rows, rows - first), next_run(left, p, first),
                                     sums.data() + p * lanes * lanes);
      }
    }
  });
  sum_in_place(comm, sums);
  return sums.transpose();
}

template <class T>
void combine(const PanelList<T>& inputs, const Dense& mixing, std::span<Panel<T>> outputs,
             bool add) {
  if (outputs.empty()) return;
  const std::size_t rows = outputs[0].size() / lanes;
  Buffer<T> tiles(outputs.size() * inputs.size() * lanes * lanes, T{0});
  for (Index j = 0; j < mixing.cols(); ++j) {
    for (Index i = 0; i < mixing.rows(); ++i) {
      tiles[(j / lanes * inputs.size() * lanes + i) * lanes + j % lanes] =
          static_cast<T>(mixing(i, j));
    }
  }
  Buffer<T> runs(outputs.size() * run_rows * lanes);
  simd::dispatch([&](auto width) {
    for (std::size_t first = 0; first < rows; first += run_rows) {
      const std::size_t count = std::min(run_rows, rows - first);
      for (std::size_t o = 0; o < outputs.size(); ++o) {
        T* run = &runs[o * run_rows * lanes];
        if (add) {
          std::copy_n(&outputs[o][first * lanes], count * lanes, run);
        } else {
          std::fill_n(run, count * lanes, T{0});
        }
        for (std::size_t p = 0; p < inputs.size(); ++p) {
          add_mixed<T, width>(inputs[p]->data() + first * lanes,
                              &tiles[(o * inputs.size() + p) * lanes * lanes], count,
                              next_run(inputs, p, first), run);
        }
      }
      for (std::size_t o = 0; o < outputs.size(); ++o)
        std::copy_n(&runs[o * run_rows * lanes], count * lanes, &outputs[o][first * lanes]);
    }
  });
}

template Dense inner_products(parallel::Comm, const PanelList<float>&, const Panel<float>&);
template Dense inner_products(parallel::Comm, const PanelList<double>&, const Panel<double>&);
template void combine(const PanelList<float>&, const Dense&, std::span<Panel<float>>, bool);
template void combine(const PanelList<double>&, const Dense&, std::span<Panel<double>>, bool);

}  // namespace blendspace::linalg
