#pragma once

#include <cstddef>
#include <type_traits>

namespace blendspace {

/// The number types that stored arrays hold.
enum class Element { uint8, uint16, uint32, uint64, int64, float32, float64 };

template <class T>
constexpr Element element_of() {
  static_assert(std::is_arithmetic_v<T> && (!std::is_same_v<T, int>));
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? Element::float32 : Element::float64;
  if (sizeof(T) == 8) return std::is_signed_v<T> ? Element::int64 : Element::uint64;
  return sizeof(T) == 4 ? Element::uint32 : sizeof(T) == 2 ? Element::uint16 : Element::uint8;
}

constexpr std::size_t bytes_of(Element element) {
  constexpr std::size_t sizes[] = {1, 2, 4, 8, 8, 4, 8};
  return sizes[static_cast<int>(element)];
}

}  // namespace blendspace
