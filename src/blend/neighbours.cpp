#include <hwy/contrib/sort/vqsort.h>

#include <cmath>

#include "blend/assemble.hpp"
#include "blend/steps.hpp"
#include "core/sorted.hpp"

namespace blendspace::blend {

Block neighbour_block(const Blend& blend, const Block& assertions) {
  Block block{.summary = {.name = assertions.summary.name, .role = model::BlockRole::neighbours}};
  block.rows.reserve(assertions.rows.size() + blend.owned_count());
  block.values.reserve(block.rows.capacity());
  const hwy::Sorter sorter;
  Buffer<double> sums(blend.touched.size(), 0.0);
  Buffer<LocalIndex> rows;
  for (std::size_t first = 0, last = 0; first < assertions.keys.size(); first = last) {
    const LocalIndex name = name_of(assertions.keys[first]);
    while (last < assertions.keys.size() && name_of(assertions.keys[last]) == name) ++last;
    const LocalIndex self = blend.first_owned + name;

    rows.assign(1, self);
    for (std::size_t i = assertions.starts[first]; i < assertions.starts[last]; ++i) {
      sums[assertions.rows[i]] += assertions.values[i];
      rows.push_back(assertions.rows[i]);
    }
    if (std::ssize(rows) < least_for_vector_sort) {
      std::ranges::sort(rows);
    } else {
      sorter(rows.data(), rows.size(), hwy::SortAscending());
    }
    erase_repeats(rows);
    sums[self] = 0;
    long double squares = 0;  // Its exponent is wide enough for the square of any double.
    for (const LocalIndex row : rows) squares += static_cast<long double>(sums[row]) * sums[row];
    sums[self] = static_cast<double>(std::sqrt(squares));

    for (const LocalIndex row : rows) {
      if (sums[row] == 0) continue;
      block.rows.push_back(row);
      block.values.push_back(std::exchange(sums[row], 0.0));
    }
    if (squares > 0) block.close_column(column_key(name, model::slot_of(model::Kind::neighbour)));
  }
  return block;
}

}  // namespace blendspace::blend
