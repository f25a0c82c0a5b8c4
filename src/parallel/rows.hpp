#pragma once

#include <algorithm>
#include <cstring>

#include "core/simd.hpp"
#include "parallel/scatter.hpp"

/// How a Scatter gets at the rows of an array.
namespace blendspace::parallel {

/// `width` numbers of every `stride`.
template <class T>
struct StridedRows {
  T* data;
  std::size_t width;
  std::size_t stride = width;

  std::size_t bytes() const { return width * sizeof(T); }
  /// Some of the numbers of each row.
  StridedRows columns(std::size_t first, std::size_t count) const {
    return {data + first, count, stride};
  }

  /// Calls `visit(row, its position in the list, the width)`. The usual widths are constants, for
  /// which the compiler makes much shorter loops.
  template <class Visit>
  void for_each(std::span<const LocalIndex> listed, Visit visit) const {
    const auto walk = [&](auto known_width) {
      constexpr std::size_t ahead = 32;
      for (std::size_t i = 0; i < listed.size(); ++i) {
        __builtin_prefetch(data + listed[std::min(i + ahead, listed.size() - 1)] * stride);
        visit(data + listed[i] * stride, i, known_width);
      }
    };
    if (width == 1) return walk(std::integral_constant<std::size_t, 1>());
    if constexpr (std::is_floating_point_v<T>) {
      if (width == simd::lanes) {
        return simd::dispatch(
            [&](auto /*registers*/) { walk(std::integral_constant<std::size_t, simd::lanes>()); });
      }
    }
    walk(width);
  }
};

template <class T>
Scatter::Pack packing(StridedRows<T> rows) {
  return [=](std::span<const LocalIndex> listed, std::byte* to) {
    rows.for_each(listed, [=](const T* row, std::size_t i, auto width) {
      std::memcpy(to + i * width * sizeof(T), row, width * sizeof(T));
    });
  };
}

template <class T>
Scatter::Unpack overwriting(StridedRows<T> rows) {
  return [=](std::span<const LocalIndex> listed, const std::byte* from) {
    rows.for_each(listed, [=](T* row, std::size_t i, auto width) {
      std::memcpy(static_cast<void*>(row), from + i * width * sizeof(T), width * sizeof(T));
    });
  };
}

template <class T, class Combine>
Scatter::Unpack combining(StridedRows<T> rows, Combine combine) {
  return [=](std::span<const LocalIndex> listed, const std::byte* from) {
    rows.for_each(listed, [=](T* __restrict row, std::size_t i, auto width) {
      const T* __restrict arrived = reinterpret_cast<const T*>(from) + i * width;
      for (std::size_t j = 0; j < width; ++j) row[j] = combine(row[j], arrived[j]);
    });
  };
}

/// The same, where a row is overwritten the first time, and marked in `has_begun`.
template <class T, class Combine>
Scatter::Unpack gathering(StridedRows<T> rows, Combine combine, Buffer<std::uint8_t>& has_begun) {
  return [=, &has_begun](std::span<const LocalIndex> listed, const std::byte* from) {
    rows.for_each(listed, [&](T* __restrict row, std::size_t i, auto width) {
      const T* __restrict arrived = reinterpret_cast<const T*>(from) + i * width;
      const bool is_first = std::exchange(has_begun[listed[i]], 1) == 0;
      for (std::size_t j = 0; j < width; ++j)
        row[j] = is_first ? arrived[j] : static_cast<T>(combine(row[j], arrived[j]));
    });
  };
}

}  // namespace blendspace::parallel
