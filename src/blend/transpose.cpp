#include "blend/assemble.hpp"
#include "blend/steps.hpp"

namespace blendspace::blend {
namespace {

LooseBlock loosen(const Blend& blend, const StringTable& touched_labels, const Block& block,
                  bool turned) {
  constexpr std::size_t piece_records = 1 << 18;
  LooseBlock cells{
      .summary = block.summary, .labels = touched_labels, .keeps_strongest = block.keeps_strongest};
  cells.slots.resize(model::slot_count(blend.relations.size()));
  std::iota(cells.slots.begin(), cells.slots.end(), 0);
  for (std::size_t j = 0; j < block.keys.size(); ++j) {
    if (cells.pieces.empty() || cells.pieces.back().size() >= piece_records)
      cells.pieces.emplace_back();
    const ColumnKey key = block.keys[j];
    if (turned) cells.labels.push_back(ColumnLabel(blend, key).str());
    const LocalIndex column = turned ? cells.labels.size() - 1 : blend.first_owned + name_of(key);
    for (std::size_t i = block.starts[j]; i < block.starts[j + 1]; ++i) {
      const auto add = [&](double value) {
        cells.pieces.back().push_back(
            turned
                ? Record{column, model::slot_of(model::Kind::concept_label), block.rows[i], value}
                : Record{block.rows[i], slot_in(key), column, value});
      };
      if (const SignedWeights support = support_of(blend, block, j, i);
          support.is_contradiction()) {
        add(support.asserted);
        add(-support.denied);
      } else {
        add(block.values[i]);
      }
    }
  }
  return cells;
}

}  // namespace

Blend transpose_blocks(Blend blend, const std::vector<bool>& turned) {
  const StringTable touched_labels = blend.halo->fetch(blend.names.owned);
  std::vector<LooseBlock> loose;
  for (std::size_t b = 0; b < blend.blocks.size(); ++b) {
    const Block block = std::move(blend.blocks[b]);
    loose.push_back(loosen(blend, touched_labels, block, turned[b]));
  }
  return assemble(blend.comm, std::move(blend.relations), std::move(loose));
}

}  // namespace blendspace::blend
