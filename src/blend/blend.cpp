#include "blend/blend.hpp"

namespace blendspace::blend {

Buffer<std::uint8_t> rows_of(const Blend& blend, const Block& block) {
  Buffer<std::uint8_t> used(blend.touched.size(), 0);
  for (const LocalIndex row : block.rows) used[row] = 1;
  blend.combine_rows(used, std::bit_or<std::uint8_t>());
  return used;
}

}  // namespace blendspace::blend
