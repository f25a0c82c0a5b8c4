#include "methods/shares.hpp"

#include <array>
#include <cmath>

#include "blend/normalize.hpp"
#include "core/simd.hpp"

namespace blendspace::methods {
namespace {

/// How many axes one pass over the cells serves; it bounds the memory for other ranks' rows.
constexpr std::size_t axes_per_pass = 32;
using AxisRow = std::array<float, axes_per_pass>;

/// One block's part of a column.
struct Part {
  std::size_t block;
  std::size_t column;
};

template <class Visit>
[[gnu::always_inline]] inline void for_each_column(const blend::Blend& blend,
                                                   const blend::Axes& axes, Visit&& visit) {
  std::vector<std::size_t> next(blend.blocks.size(), 0);
  std::vector<Part> parts;
  for (const blend::ColumnKey key : axes.keys) {
    parts.clear();
    for (std::size_t b = 0; b < next.size(); ++b) {
      const auto& keys = blend.blocks[b].keys;
      if (next[b] < keys.size() && keys[next[b]] == key) parts.push_back({b, next[b]++});
    }
    visit(parts);
  }
}

/// ⟨w X, A⟩ for each block, over this rank's columns.
std::vector<double> products_with_sum(const blend::Blend& blend, const blend::Axes& axes) {
  std::vector<double> products(blend.blocks.size(), 0.0);
  Buffer<double> column(blend.touched.size(), 0.0);
  for_each_column(blend, axes, [&](const std::vector<Part>& parts) {
    const auto for_each_cell = [&](auto visit) {
      for (const Part& part : parts) {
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

/// Adds (w Xᵀu) · (Aᵀu) for each block and lane, but not in the columns that block `skipped` has to
/// itself. `unit` keeps the terms within float32's range.
void add_panel_shares(const blend::Blend& blend, const blend::Axes& axes,
                      const Buffer<AxisRow>& panel, const Buffer<LocalIndex>& places, double unit,
                      std::size_t skipped, std::vector<std::array<double, axes_per_pass>>& sums) {
  std::vector<AxisRow> projections(blend.blocks.size());
  simd::dispatch([&](auto /*width*/) {
    for_each_column(blend, axes, [&](const std::vector<Part>& parts) {
      if (parts.size() == 1 && parts[0].block == skipped) return;
      AxisRow whole{};
      for (const Part& part : parts) {
        const blend::Block& block = blend.blocks[part.block];
        const double weight = block.summary.weight / unit;
        AxisRow sum{};
        constexpr std::size_t cells_ahead = 24;
        std::size_t ahead = block.starts[part.column] + cells_ahead;
        blend::for_each_normalized(block, part.column, [&](LocalIndex row, double x) {
          const AxisRow& soon = panel[places[block.rows[std::min(ahead++, block.rows.size() - 1)]]];
          __builtin_prefetch(soon.data());
          __builtin_prefetch(soon.data() + simd::lanes);
          const auto scaled = static_cast<float>(weight * x);
          const AxisRow& u = panel[places[row]];
          for (std::size_t l = 0; l < axes_per_pass; ++l) sum[l] += scaled * u[l];
        });
        for (std::size_t l = 0; l < axes_per_pass; ++l) whole[l] += sum[l];
        projections[part.block] = sum;
      }
      for (const Part& part : parts) {
        for (std::size_t l = 0; l < axes_per_pass; ++l)
          sums[part.block][l] += projections[part.block][l] * whole[l];
      }
    });
  });
}

}  // namespace

Shares block_shares(const blend::Blend& blend, const blend::Axes& axes, const Factors& factors) {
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
    add_panel_shares(blend, axes, blend.comm.size() > 1 ? fetched : owned, touched.places, unit,
                     largest, sums);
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
