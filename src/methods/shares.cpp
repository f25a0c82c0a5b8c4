#include <array>
#include <cmath>

#include "core/buffer.hpp"
#include "core/simd.hpp"
#include "methods/svd/method.hpp"

namespace blendspace::methods {
namespace {

/// How many axes one pass over the cells serves; it bounds the memory for other ranks' rows.
constexpr std::size_t axes_per_pass = 32;
using AxisRow = std::array<float, axes_per_pass>;

/// ⟨w X, A⟩ for each block, over this rank's columns.
std::vector<double> products_with_sum(const blend::Blend& blend, const blend::Axes& axes) {
  std::vector<double> products(blend.blocks.size(), 0.0);
  Buffer<double> column(blend.touched.size(), 0.0);
  for_each_column(blend, axes, [&](blend::ColumnKey /*key*/, const auto& parts) {
    const auto for_each_cell = [&](auto visit) {
      for (const blend::ColumnPart& part : parts) {
        const blend::Block& block = blend.blocks[part.block];
        blend::for_each_normalized(block, part.column, [&](LocalIndex row, double x) {
          visit(products[part.block], column[row], block.summary.weight * x);
        });
      }
    };
    if (parts.size() == 1)
      return for_each_cell([](double& sum, double&, double x) { sum += x * x; });
    for_each_cell([](double&, double& cell, double x) { cell += x; });
    for_each_cell([](double& sum, double& cell, double x) { sum += x * cell; });
    for_each_cell([](double&, double& cell, double) { cell = 0; });
  });
  return products;
}

/// The blocks' cells as one pass needs them: weighted, in float32, and column after column.
struct PackedParts {
  struct Cell {
    LocalIndex row;
    float value;
  };
  struct Run {
    LocalIndex cells;
    std::uint16_t block;
    bool ends_column;
  };
  static constexpr std::size_t ahead = 32;

  Buffer<Cell> cells;
  Buffer<Run> runs;
};

/// Leaves out the columns that block `skipped` has to itself. `unit` keeps the terms within
/// float32's range.
PackedParts pack_parts(const blend::Blend& blend, const blend::Axes& axes,
                       const Buffer<LocalIndex>& places, double unit, std::size_t skipped) {
  PackedParts packed;
  std::size_t most_cells = PackedParts::ahead;
  for (const blend::Block& block : blend.blocks) most_cells += block.rows.size();
  packed.cells.reserve(most_cells);
  for_each_column(blend, axes, [&](blend::ColumnKey /*key*/, const auto& parts) {
    if (parts.size() == 1 && parts[0].block == skipped) return;
    for (const blend::ColumnPart& part : parts) {
      const blend::Block& block = blend.blocks[part.block];
      const std::size_t before = packed.cells.size();
      blend::for_each_normalized(
          block, part.column, [&, weight = block.summary.weight / unit](LocalIndex row, double x) {
            packed.cells.push_back({places[row], static_cast<float>(weight * x)});
          });
      packed.runs.push_back({static_cast<LocalIndex>(packed.cells.size() - before),
                             static_cast<std::uint16_t>(part.block), &part == &parts.back()});
    }
  });
  packed.cells.resize(packed.cells.size() + PackedParts::ahead, {0, 0});
  return packed;
}

/// Adds (w Xᵀu) · (Aᵀu) for each block and axis.
void add_panel_shares(const PackedParts& packed, const Buffer<AxisRow>& panel,
                      std::vector<std::array<double, axes_per_pass>>& sums) {
  std::vector<AxisRow> projections(sums.size());
  simd::dispatch([&](auto /*width*/) {
    const PackedParts::Cell* cell = packed.cells.data();
    AxisRow whole{};
    for (std::size_t r = 0, first = 0; r < packed.runs.size(); ++r) {
      AxisRow sum{};
      for (const auto* end = cell + packed.runs[r].cells; cell != end; ++cell) {
        for (std::size_t l = 0; l < axes_per_pass; l += simd::lanes)
          __builtin_prefetch(&panel[cell[PackedParts::ahead].row][l]);
        for (std::size_t l = 0; l < axes_per_pass; ++l) sum[l] += cell->value * panel[cell->row][l];
      }
      for (std::size_t l = 0; l < axes_per_pass; ++l) whole[l] += sum[l];
      projections[packed.runs[r].block] = sum;
      if (!packed.runs[r].ends_column) continue;
      for (; first <= r; ++first) {
        const std::size_t block = packed.runs[first].block;
        for (std::size_t l = 0; l < axes_per_pass; ++l)
          sums[block][l] += projections[block][l] * whole[l];
      }
      whole = {};
    }
  });
}

}  // namespace

Shares block_shares(const blend::Blend& blend, const blend::Axes& axes,
                    const Factorization& factors) {
  const std::size_t rank = factors.values.size();
  const auto owners = parallel::Partition::even(blend.comm, axes.row_count());
  const blend::TouchedRows touched(axes);
  const parallel::Halo halo(blend.comm, owners, touched.rows);

  Shares shares{std::vector(blend.blocks.size() * rank, 0.0), products_with_sum(blend, axes)};
  const double unit = factors.values.front();
  // The shares add up to 1, so the largest block's need not be computed.
  const std::size_t largest =
      std::ranges::max_element(blend.blocks, {},
                               [](const blend::Block& block) { return block.summary.cells; }) -
      blend.blocks.begin();
  const PackedParts packed = pack_parts(blend, axes, touched.places, unit, largest);
  const PageRecycling recycling;
  Buffer<AxisRow> owned(owners.size());
  for (std::size_t first = 0; first < rank; first += axes_per_pass) {
    const std::size_t count = std::min(axes_per_pass, rank - first);
    for (std::size_t i = 0; i < owned.size(); ++i) {
      owned[i] = {};
      std::copy_n(&factors.rows.values[i * rank + first], count, owned[i].begin());
    }
    std::vector<std::array<double, axes_per_pass>> sums(blend.blocks.size());
    const Buffer<AxisRow> fetched =
        blend.comm.size() > 1 ? halo.fetch(owned.data()) : Buffer<AxisRow>();
    add_panel_shares(packed, blend.comm.size() > 1 ? fetched : owned, sums);
    for (std::size_t b = 0; b < sums.size(); ++b) {
      for (std::size_t l = 0; l < count && b != largest; ++l)
        shares.of_axes[b * rank + first + l] =
            sums[b][l] / std::pow(factors.values[first + l] / unit, 2);
    }
  }
  blend.comm.reduce_in_place(shares.of_axes);
  blend.comm.reduce_in_place(shares.losses);
  for (std::size_t l = 0; l < rank; ++l) {
    double rest = 1;
    for (std::size_t b = 0; b < blend.blocks.size(); ++b) rest -= shares.of_axes[b * rank + l];
    shares.of_axes[largest * rank + l] = rest;
    for (std::size_t b = 0; b < blend.blocks.size(); ++b)
      shares.losses[b] -= shares.of_axes[b * rank + l] * std::pow(factors.values[l], 2);
  }
  return shares;
}

}  // namespace blendspace::methods
