#pragma once

#include "blend/blend.hpp"

namespace blendspace::blend {

/// Collective. Cuts a block down to its core, repeating until nothing changes: concepts with at
/// least `min_degree` distinct assertions; rows and columns with that many cells; or terms in that
/// many documents. Returns how many cells went.
Index prune(const Blend& blend, Block& block, model::Content content, Index min_degree);

/// Collective. Drops the rows that have a cell in more than `share` of the block's columns.
void drop_common_rows(const Blend& blend, Block& block, double share);

/// Local. Keeps the cells for which `keep(key, row, value)` holds. A column that is left empty goes
/// too, unless it is a document.
template <class Keep>
void keep_cells(Block& block, Keep keep) {
  std::size_t cells = 0;
  std::size_t columns = 0;
  std::size_t next = 0;
  for (std::size_t j = 0; j < block.keys.size(); ++j) {
    const ColumnKey key = block.keys[j];
    for (const std::size_t end = block.starts[j + 1]; next < end; ++next) {
      if (!keep(key, block.rows[next], block.values[next])) continue;
      block.rows[cells] = block.rows[next];
      block.values[cells++] = block.values[next];
    }
    const bool is_document = slot_in(key) == model::slot_of(model::Kind::document);
    if (cells == block.starts[columns] && !is_document) continue;
    block.keys[columns] = key;
    block.starts[++columns] = cells;
  }
  block.keys.resize(columns);
  block.starts.resize(columns + 1);
  block.rows.resize(cells);
  block.values.resize(cells);
}

}  // namespace blendspace::blend
