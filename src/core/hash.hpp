#pragma once

#include <xxhash.h>

#include <cstdint>
#include <string_view>

namespace blendspace {

/// XXH3, which is the same on every machine and so may be stored.
inline std::uint64_t hash(std::string_view bytes) {
  return XXH3_64bits(bytes.data(), bytes.size());
}

}  // namespace blendspace
