#include "blend/cell_name.hpp"

#include "core/error.hpp"

namespace blendspace::blend {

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
