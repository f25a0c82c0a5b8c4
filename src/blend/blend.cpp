#include "blend/blend.hpp"

#include <algorithm>
#include <cmath>

namespace blendspace::blend {

double SignedWeights::value(bool keeps_strongest) const {
  const double lead = asserted - denied;
  // 0.1 + 0.2 - 0.3 is nothing, and normalising would blow its rounding error up to 1.
  if (std::isfinite(lead) && std::abs(lead) <= 0x1p-50 * (asserted + denied)) return 0;
  if (keeps_strongest) return lead > 0 ? asserted : -denied;
  return lead;
}

SignedWeights support_of(const Blend& blend, const Block& block, std::size_t j, std::size_t i) {
  if (!block.contradictions.empty()) {
    const std::pair cell(block.keys[j], blend.touched[block.rows[i]]);
    const auto found =
        std::ranges::lower_bound(block.contradictions, cell, {}, &Contradiction::cell);
    if (found != block.contradictions.end() && found->cell() == cell) return found->support;
  }
  return {std::max(0.0, block.values[i]), std::max(0.0, -block.values[i])};
}

Buffer<std::uint8_t> rows_of(const Blend& blend, const Block& block) {
  Buffer<std::uint8_t> used(blend.touched.size(), 0);
  for (const LocalIndex row : block.rows) used[row] = 1;
  blend.combine_rows(used, std::bit_or<std::uint8_t>());
  return used;
}

}  // namespace blendspace::blend
