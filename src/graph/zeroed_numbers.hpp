#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>

#include "graph/triple.hpp"

namespace blendspace::graph {

/// One for each concept. Only the pages that are touched take memory.
using ZeroedNumbers = std::unique_ptr<std::uint32_t[], void (*)(void*)>;
inline ZeroedNumbers zeroed_numbers(Concept concepts) {
  ZeroedNumbers numbers(
      static_cast<std::uint32_t*>(std::calloc(concepts + std::size_t{1}, sizeof(std::uint32_t))),
      std::free);
  if (!numbers) throw std::bad_alloc();
  return numbers;
}

}  // namespace blendspace::graph
