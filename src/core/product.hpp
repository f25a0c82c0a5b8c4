#pragma once

#include <cstddef>
#include <utility>

namespace blendspace::simd {

/// A float32 matrix that lies elsewhere, with any strides.
struct MatrixView {
  /// Rows side by side.
  MatrixView(const float* first, std::size_t row_count, std::size_t column_count)
      : values(first), rows(row_count), columns(column_count), row_stride(column_count) {}

  MatrixView transposed() const {
    MatrixView other = *this;
    std::swap(other.rows, other.columns);
    std::swap(other.row_stride, other.column_stride);
    return other;
  }

  const float* values;
  std::size_t rows;
  std::size_t columns;
  std::size_t row_stride;
  std::size_t column_stride = 1;
};

/// out = a b, with its rows side by side, for matrices that fit the caches. On the shapes that
/// learning has, it matches OpenBLAS's `sgemm` under AVX2 and beats it under AVX-512.
void multiply(const MatrixView& a, const MatrixView& b, float* out);

}  // namespace blendspace::simd
