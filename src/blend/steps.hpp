#pragma once

#include <vector>

#include "blend/blend.hpp"
#include "recipe/recipe.hpp"

/// The steps between assembling a blend and weighing its blocks.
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

/// Local. Makes each assertion and denial of the marked relations hold both ways. Where a pair has
/// both directions already, the stronger one counts.
///
/// A concept's two features of a relation are columns on one rank, so nothing is sent.
void add_mirrors(const Blend& blend, const std::vector<bool>& is_symmetric, Block& block);

/// Collective. Counts each source's labels and those it shares with each other source, logs them,
/// and warns of a source that meets almost nothing.
void measure_overlap(const Blend& blend, model::Description& description);

/// Local. One column for each concept of a block of assertions: for each neighbour, the summed
/// weight of the assertions between the two, and for the concept itself the 2-norm of those.
Block neighbour_block(const Blend& blend, const Block& assertions);

/// Collective. Turns each bridge's links into a block of the recipe's layout. Neighbour blocks must
/// be there already, and no block normalised.
///
/// @throws InputError if a bridge's labels match nothing.
void lay_bridges(Blend& blend, const recipe::Recipe& recipe, model::Description& description);

/// Collective. The same blocks, with those for which `turned` is set transposed: their rows become
/// concept columns, and their columns become rows under their labels. Scales are dropped.
///
/// Cost: as much as assembling the blend did.
Blend transpose_blocks(Blend blend, const std::vector<bool>& turned);

/// Collective. Sets the block's scales and transform; its raw values stay.
/// @throws InputError if a value does not fit the scheme, or a sum has overflowed.
void normalize(const Blend& blend, Block& block, recipe::Normalize scheme);

}  // namespace blendspace::blend
