#include <algorithm>
#include <map>

#include "blend/steps.hpp"

namespace blendspace::blend {

void add_mirrors(const Blend& blend, const std::vector<bool>& is_symmetric, Block& block) {
  Block mirrored{.summary = block.summary, .keeps_strongest = block.keeps_strongest};
  mirrored.rows.reserve(block.rows.size());
  mirrored.values.reserve(block.rows.size());
  const auto add_cell = [&](ColumnKey key, LocalIndex row, SignedWeights support) {
    mirrored.rows.push_back(row);
    mirrored.values.push_back(support.value(block.keeps_strongest));
    if (support.is_contradiction())
      mirrored.contradictions.push_back({key, blend.touched[row], support});
  };
  std::map<LocalIndex, SignedWeights> strongest;
  for (std::size_t j = 0; j < block.keys.size();) {
    const ColumnKey key = block.keys[j];
    const model::Slot slot = slot_in(key);
    if (!model::is_feature(slot) || !is_symmetric[model::relation_of(slot)]) {
      for (std::size_t i = block.starts[j]; i < block.starts[j + 1]; ++i)
        add_cell(key, block.rows[i], support_of(blend, block, j, i));
      mirrored.close_column(key);
      ++j;
      continue;
    }
    const ColumnKey twin = column_key(name_of(key), model::mirror(slot));
    strongest.clear();
    for (; j < block.keys.size() && (block.keys[j] == key || block.keys[j] == twin); ++j) {
      for (std::size_t i = block.starts[j]; i < block.starts[j + 1]; ++i) {
        const SignedWeights one_way = support_of(blend, block, j, i);
        SignedWeights& both = strongest[block.rows[i]];
        both = {std::max(both.asserted, one_way.asserted), std::max(both.denied, one_way.denied)};
      }
    }
    for (const ColumnKey each : {std::min(key, twin), std::max(key, twin)}) {
      for (const auto& [row, support] : strongest) add_cell(each, row, support);
      mirrored.close_column(each);
    }
  }
  block = std::move(mirrored);
}

}  // namespace blendspace::blend
