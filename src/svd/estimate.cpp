#include <cmath>
#include <numeric>

#include "core/buffer.hpp"
#include "core/log.hpp"
#include "core/random.hpp"
#include "linalg/dense.hpp"
#include "linalg/tall_matrix.hpp"
#include "parallel/halo.hpp"
#include "svd/block/solver.hpp"
#include "svd/svd.hpp"

namespace blendspace::svd {
namespace {

/// Enough to find a value that stands 3% above a million others.
constexpr Index fewest_steps = 16;
/// A small matrix gets more, for as long as they visit no more cells than this in all.
constexpr Index most_steps = 64;
constexpr Index free_cell_visits = 20'000'000;
/// A new direction that is this much shorter than the last value is rounding error.
constexpr double exhausted = 1e-10;

/// A Aᵀ x, for vectors over the rows.
Buffer<double> times_gram(const linalg::ColumnMatrix& matrix, const parallel::Halo& halo,
                          const Buffer<double>& x) {
  // A row's input and output lie together, so that a cell misses the cache once.
  constexpr std::size_t pair = 2;
  constexpr std::size_t cells_ahead = 48;
  Buffer<double> rows(matrix.touched_rows.size() * pair, 0.0);
  parallel::Halo::Transfer<double> transfer;
  transfer.begin_fetch(halo, {x.data(), 1}, {rows.data(), 1, pair});
  transfer.end_fetch(halo, {rows.data(), 1, pair});
  const LocalIndex* cell_rows = matrix.cell_rows.data();
  const double* values = matrix.values.data();
  const std::size_t last = matrix.values.size() - 1;
  for (Index j = 0; j < matrix.columns.size(); ++j) {
    const std::size_t first = matrix.starts[j];
    const std::size_t end = matrix.starts[j + 1];
    double sum = 0;
    for (std::size_t i = first; i < end; ++i) {
      __builtin_prefetch(&rows[cell_rows[std::min(i + cells_ahead, last)] * pair]);
      sum += values[i] * rows[cell_rows[i] * pair];
    }
    for (std::size_t i = first; i < end; ++i) rows[cell_rows[i] * pair + 1] += values[i] * sum;
  }
  Buffer<double> y(x.size(), 0.0);
  const parallel::StridedRows<const double> sums{rows.data() + (rows.empty() ? 0 : 1), 1, pair};
  transfer.begin_reduce(halo, sums);
  transfer.end_reduce(halo, sums, {y.data(), 1});
  return y;
}

}  // namespace

double estimate_largest_value(linalg::ColumnMatrix matrix, std::uint64_t seed) {
  const parallel::Comm comm = matrix.comm;
  const double unit = linalg::power_of_two_near_norm(comm, {matrix.values});
  if (unit == 0) return 0;
  for (double& value : matrix.values) value /= unit;
  const parallel::Halo halo(comm, matrix.rows, matrix.touched_rows);
  const PageRecycling recycling;
  const auto dot = [&](const Buffer<double>& a, const Buffer<double>& b) {
    return comm.sum(std::inner_product(a.begin(), a.end(), b.begin(), 0.0));
  };
  // Most cells are positive, and then so is the vector that is sought.
  Buffer<double> next(matrix.rows.size());
  for (Index i = 0; i < matrix.rows.size(); ++i)
    next[i] = Random(mix(seed, matrix.rows.begin() + i)).uniform();

  const Index steps =
      std::clamp(free_cell_visits / comm.sum(std::ssize(matrix.values)), fewest_steps, most_steps);
  linalg::Dense projected = linalg::Dense::Zero(steps, steps);
  Buffer<double> current(next.size(), 0.0);
  for (Index step = 0; step < steps; ++step) {
    check_in();
    const double length = std::sqrt(dot(next, next));
    if (step > 0 && length <= exhausted * projected.diagonal().maxCoeff()) break;
    if (step > 0) projected(step - 1, step) = length;
    for (double& entry : next) entry /= length;
    const Buffer<double> previous = std::exchange(current, std::move(next));
    next = times_gram(matrix, halo, current);
    const double along = projected(step, step) = dot(next, current);
    for (std::size_t i = 0; i < next.size(); ++i)
      next[i] -= along * current[i] + length * previous[i];
  }
  return unit * std::sqrt(linalg::symmetric_eigenpairs(comm, std::move(projected)).values[0]);
}

std::vector<double> estimate_largest_values(linalg::ColumnMatrix matrix, Index count,
                                            std::uint64_t seed) {
  const bool is_tall = matrix.is_tall();
  const linalg::TallMatrix tall(is_tall ? transposed(std::move(matrix)) : std::move(matrix),
                                linalg::Centring::none);
  if (tall.unit == 0) return {};
  count = std::min(count, tall.coordinates.total());
  std::vector<double> values =
      solve_block(
          tall,
          {.rank = count, .seed = seed, .partitioning = Partitioning::never, .only_surveys = true})
          .values;
  std::erase_if(values, [](double value) { return value <= 0; });
  std::ranges::sort(values, std::greater());
  values.resize(std::min<std::size_t>(values.size(), count));
  for (double& value : values) value *= tall.unit;
  return values;
}

}  // namespace blendspace::svd
