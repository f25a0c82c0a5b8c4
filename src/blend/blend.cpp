#include "blend/blend.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"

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

void refuse_cell(const Blend& blend, const Block& block, const std::function<bool(double)>& bad,
                 std::string_view complaint) {
  const std::size_t cell = std::ranges::find_if(block.values, bad) - block.values.begin();
  const bool found = cell < block.values.size();
  if (!blend.comm.any(found)) return;
  std::vector<Index> row;
  if (found) row.push_back(blend.touched[block.rows[cell]]);
  const StringTable label =
      parallel::Halo(blend.comm, blend.names.owners, row).fetch(blend.names.owned);
  blend.comm.agree([&] {
    if (!found) return;
    const auto column = std::ranges::upper_bound(block.starts, cell) - block.starts.begin() - 1;
    fail("source {}: the cell in row '{}' and column '{}', {}, {}", block.summary.name, label[0],
         ColumnLabel(blend, block.keys[column]).str(), block.values[cell], complaint);
  });
}

}  // namespace blendspace::blend
