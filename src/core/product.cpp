#include "core/product.hpp"

#include <algorithm>
#include <array>

#include "core/buffer.hpp"
#include "core/simd.hpp"

namespace blendspace::simd {

namespace {

/// A tile of the result stays in registers: 24 where there are 32, and 12 of 16.
constexpr std::size_t tile_rows = 6;
template <int Bytes>
constexpr std::size_t tile_registers = simd::registers<Bytes> / 8;
/// The strips of b that have this depth stay in the second-level cache.
constexpr std::size_t strip_depth = 128;

template <int Bytes>
struct Tiles {
  static constexpr std::size_t registers = tile_registers<Bytes>;
  static constexpr std::size_t per_register = Bytes / sizeof(float);
  static constexpr std::size_t width = registers * per_register;
  using Register [[gnu::vector_size(Bytes), gnu::aligned(sizeof(float))]] = float;

  /// Copies a part of b into consecutive rows of `width` numbers, filled up with zeros.
  static void pack(const MatrixView& b, std::size_t first_row, std::size_t depth,
                   std::size_t first_column, float* strip) {
    const std::size_t count = std::min(width, b.columns - first_column);
    const float* corner = b.values + first_row * b.row_stride + first_column * b.column_stride;
    if (count < width) std::fill_n(strip, depth * width, 0.0F);
    if (b.column_stride == 1 && count == width) {
      for (std::size_t k = 0; k < depth; ++k)
        __builtin_memcpy(strip + k * width, corner + k * b.row_stride, width * sizeof(float));
      return;
    }
    for (std::size_t j = 0; j < count; ++j) {
      for (std::size_t k = 0; k < depth; ++k)
        strip[k * width + j] = corner[k * b.row_stride + j * b.column_stride];
    }
  }

  /// Sets a whole tile, or adds to it.
  static void compute(const std::array<const float*, tile_rows>& rows, std::size_t depth,
                      const float* strip, bool adds, float* tile, std::size_t tile_stride) {
    Register sums[tile_rows][registers] = {};
    for (std::size_t k = 0; k < depth; ++k) {
      const Register* of_b = reinterpret_cast<const Register*>(strip + k * width);
#pragma GCC unroll 6
      for (std::size_t i = 0; i < tile_rows; ++i) {
#pragma GCC unroll 4
        for (std::size_t r = 0; r < registers; ++r) sums[i][r] += rows[i][k] * of_b[r];
      }
    }
#pragma GCC unroll 6
    for (std::size_t i = 0; i < tile_rows; ++i) {
      Register* row = reinterpret_cast<Register*>(tile + i * tile_stride);
#pragma GCC unroll 4
      for (std::size_t r = 0; r < registers; ++r) row[r] = adds ? row[r] + sums[i][r] : sums[i][r];
    }
  }

  /// Multiplies the columns of a from `first` by the strips that hold as many rows of b.
  static void add_strips(const MatrixView& a, std::size_t first, std::size_t depth,
                         const float* strips, std::size_t columns, float* out) {
    for (std::size_t top = 0; top < a.rows; top += tile_rows) {
      const std::size_t height = std::min(tile_rows, a.rows - top);
      std::array<const float*, tile_rows> rows{};
      for (std::size_t i = 0; i < tile_rows; ++i)
        rows[i] =
            a.values + (top + std::min(i, height - 1)) * a.row_stride + first * a.column_stride;
      // The rows of a transposed matrix are scattered, so they are gathered once for all strips.
      std::array<float, tile_rows * strip_depth> gathered;
      const bool gathers = a.column_stride != 1;
      for (std::size_t k = 0; k < depth && gathers; ++k) {
        for (std::size_t i = 0; i < tile_rows; ++i)
          gathered[i * strip_depth + k] = rows[i][k * a.column_stride];
      }
      for (std::size_t i = 0; i < tile_rows && gathers; ++i) rows[i] = &gathered[i * strip_depth];
      for (std::size_t left = 0; left < columns; left += width) {
        float* tile = out + top * columns + left;
        if (height == tile_rows && left + width <= columns) {
          compute(rows, depth, strips + left * depth, first > 0, tile, columns);
          continue;
        }
        std::array<float, tile_rows * width> spare;
        compute(rows, depth, strips + left * depth, false, spare.data(), width);
        for (std::size_t i = 0; i < height; ++i) {
          for (std::size_t j = 0; j < std::min(width, columns - left); ++j)
            tile[i * columns + j] = (first > 0 ? tile[i * columns + j] : 0) + spare[i * width + j];
        }
      }
    }
  }
};

}  // namespace

void multiply(const MatrixView& a, const MatrixView& b, float* out) {
  thread_local Buffer<float> strips;
  if (a.columns == 0) std::fill_n(out, a.rows * b.columns, 0.0F);
  dispatch([&](auto bytes) {
    using Kernel = Tiles<decltype(bytes)::value>;
    strips.resize(std::max(strips.size(), (b.columns + Kernel::width) * strip_depth));
    for (std::size_t first = 0; first < a.columns; first += strip_depth) {
      const std::size_t depth = std::min(strip_depth, a.columns - first);
      for (std::size_t left = 0; left < b.columns; left += Kernel::width)
        Kernel::pack(b, first, depth, left, &strips[left * depth]);
      Kernel::add_strips(a, first, depth, strips.data(), b.columns, out);
    }
  });
}

}  // namespace blendspace::simd
