#include "methods/cmf/objective.hpp"

#include <cblas.h>
#include <lapacke.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/error.hpp"
#include "core/simd.hpp"
#include "linalg/dense.hpp"

namespace blendspace::methods {
namespace {

constexpr std::size_t slab_rows = 1024;

RowMatrix slab_of(const RowMatrix& rows, std::span<const Index> chosen, std::size_t first) {
  RowMatrix slab(std::min(slab_rows, chosen.size() - first), rows.cols());
  for (Index i = 0; i < slab.rows(); ++i) slab.row(i) = rows.row(chosen[first + i]);
  return slab;
}

/// The positions that have each value of `keys`.
std::vector<std::vector<Index>> group_by(std::span<const LocalIndex> keys, std::size_t groups) {
  std::vector<std::vector<Index>> members(groups);
  for (Index i = 0; i < std::ssize(keys); ++i) members[keys[i]].push_back(i);
  return members;
}

/// Local. to[to_rows] += `scale` from[from_rows] `matrix`, or its transpose, through BLAS.
void add_mapped(const RowMatrix& from, std::span<const Index> from_rows, const RowMatrix& matrix,
                bool transposed, float scale, RowMatrix& to, std::span<const Index> to_rows) {
  const auto k = static_cast<int>(from.cols());
  for (std::size_t first = 0; first < from_rows.size(); first += slab_rows) {
    const RowMatrix slab = slab_of(from, from_rows, first);
    RowMatrix image(slab.rows(), k);
    cblas_sgemm(CblasRowMajor, CblasNoTrans, transposed ? CblasTrans : CblasNoTrans,
                static_cast<int>(slab.rows()), k, k, scale, slab.data(), k, matrix.data(), k, 0,
                image.data(), k);
    for (Index i = 0; i < image.rows(); ++i) to.row(to_rows[first + i]) += image.row(i);
  }
}

/// Local. a[a_rows]ᵀ b[b_rows], summed in float64 over short runs.
Eigen::MatrixXd cross_product(const RowMatrix& a, std::span<const Index> a_rows, const RowMatrix& b,
                              std::span<const Index> b_rows) {
  const auto k = static_cast<int>(a.cols());
  Eigen::MatrixXd sum = Eigen::MatrixXd::Zero(k, k);
  Eigen::MatrixXf part(k, k);
  for (std::size_t first = 0; first < a_rows.size(); first += slab_rows) {
    const RowMatrix left = slab_of(a, a_rows, first);
    cblas_sgemm(CblasColMajor, CblasNoTrans, CblasTrans, k, k, static_cast<int>(left.rows()), 1,
                left.data(), k, slab_of(b, b_rows, first).data(), k, 0, part.data(), k);
    sum += part.cast<double>();
  }
  return sum;
}

/// The maps' own penalty, beside the tie's.
constexpr double map_penalty = 1;
double squares_of(const RowMatrix& rows) {
  return rows.rowwise().squaredNorm().cast<double>().sum();
}

}  // namespace

Objective::Objective(const Problem& given, RowMatrix row_factor, RowMatrix column_factor)
    : problem(given),
      halo_(given.cells.comm, given.cells.rows, given.cells.touched_rows),
      members_{group_by(given.row_classes, given.unobserved.size()),
               group_by(given.column_classes, given.unobserved[0].size())},
      tied_(given.tie > 0 ? given.slot_count : 0),
      curvatures_(given.cells.values.size()) {
  for (Index j = 0; j < std::ssize(given.slots) && !tied_.empty(); ++j) {
    if (!model::is_feature(given.slots[j]) || given.named[j] < 0) continue;
    tied_[given.slots[j]].columns.push_back(j);
    tied_[given.slots[j]].named.push_back(given.named[j]);
  }
  set(Half::rows, std::move(row_factor));
  set(Half::columns, std::move(column_factor));
  fit_maps();
}

RowMatrix Objective::fetched(const RowMatrix& owned) const {
  return RowMatrix::Map(halo_.fetch(owned.data(), owned.cols()).data(),
                        std::ssize(problem.cells.touched_rows), owned.cols());
}

RowMatrix Objective::reduced(const RowMatrix& touched) const {
  RowMatrix owned = RowMatrix::Zero(problem.cells.rows.size(), touched.cols());
  halo_.reduce(touched.data(), owned.data(), touched.cols());
  return owned;
}

void Objective::set(Half half, RowMatrix values) {
  const int h = static_cast<int>(half);
  factors_[h] = std::move(values);
  if (half == Half::rows) touched_ = fetched(factors_[h]);
  grams_[h].clear();
  for (const std::vector<Index>& members : members_[h])
    linalg::sum_in_place(problem.cells.comm, grams_[h].emplace_back(cross_product(
                                                 factors_[h], members, factors_[h], members)));
}

void Objective::fit_maps() {
  const auto k = static_cast<int>(touched_.cols());
  for (Tied& slot : tied_) {
    Eigen::MatrixXd sums(k, 2 * k);
    sums << cross_product(touched_, slot.named, touched_, slot.named),
        cross_product(touched_, slot.named, factor(Half::columns), slot.columns);
    linalg::sum_in_place(problem.cells.comm, sums);
    sums.diagonal().array() += map_penalty + 1e-6 * sums.diagonal().maxCoeff();
    if (problem.cells.comm.any(
            LAPACKE_dposv(LAPACK_COL_MAJOR, 'U', k, k, sums.data(), k, sums.col(k).data(), k) != 0))
      fail<NotConverged>(
          "the factorisation diverges: a relation's map cannot be solved for; raise "
          "--regularization, or use --tie 0");
    slot.map = sums.rightCols(k).cast<float>();
  }
}

RowMatrix Objective::implied_feature(model::Slot slot, Index named) const {
  return tied_.empty() ? RowMatrix(RowMatrix::Zero(1, touched_.cols()))
                       : RowMatrix(touched_.row(named).lazyProduct(tied_[slot].map));
}

/// Calls `visit(width, cell, touched row, column, its weight if it were not stored)`.
template <class Visit>
void Objective::for_each_cell(Visit visit) const {
  const linalg::ColumnMatrix& cells = problem.cells;
  simd::dispatch([&](auto width) {
    for (Index j = 0; j < cells.columns.size(); ++j) {
      for (std::size_t i = cells.starts[j]; i < cells.starts[j + 1]; ++i) {
        const LocalIndex row = cells.cell_rows[i];
        visit(width, i, row, j,
              problem.unobserved[problem.touched_classes[row]][problem.column_classes[j]]);
      }
    }
  });
}

/// For each tied feature, its mapped concept less its own vector, if those are given.
RowMatrix Objective::slack(const RowMatrix& touched, const RowMatrix* columns) const {
  RowMatrix result =
      RowMatrix::Zero(tied_.empty() ? 0 : problem.cells.columns.size(), touched.cols());
  for (const Tied& slot : tied_) {
    add_mapped(touched, slot.named, slot.map, false, 1, result, slot.columns);
    for (const Index j : columns != nullptr ? std::span(slot.columns) : std::span<const Index>())
      result.row(j) -= columns->row(j);
  }
  return result;
}

void Objective::add_pulled_back(const RowMatrix& slack, RowMatrix& touched) const {
  for (const Tied& slot : tied_)
    add_mapped(slack, slot.columns, slot.map, true, static_cast<float>(problem.tie), touched,
               slot.named);
}

std::vector<double> Objective::parts() const {
  const RowMatrix& columns = factor(Half::columns);
  std::vector<double> sums(problem.losses.size() + 2, 0.0);
  for_each_cell(
      [&](auto width, std::size_t i, Index row, Index j, const Problem::Unobserved& otherwise) {
        const double product = simd::dot(width, &touched_(row, 0), &columns(j, 0), columns.cols());
        sums[problem.blocks[i]] +=
            problem.losses[problem.blocks[i]].at(product, problem.cells.values[i]).value;
        sums[otherwise.block] -= otherwise.weight * product * product / 2;
      });
  sums.back() =
      problem.regularization * (squares_of(factor(Half::rows)) + squares_of(columns)) / 2 +
      problem.tie * squares_of(slack(touched_, &columns)) / 2;
  problem.cells.comm.reduce_in_place(sums);
  for (const Tied& slot : tied_)
    sums.back() += problem.tie * map_penalty * squares_of(slot.map) / 2;
  for (std::size_t r = 0; r < grams_[0].size(); ++r) {
    for (std::size_t c = 0; c < grams_[1].size(); ++c)
      sums[problem.unobserved[r][c].block] +=
          problem.unobserved[r][c].weight * grams_[0][r].cwiseProduct(grams_[1][c]).sum() / 2;
  }
  return sums;
}

double Objective::value() const {
  const std::vector<double> all = parts();
  // One rank's sum decides for all, so that no two can take different branches.
  return problem.cells.comm.sum(
      problem.cells.comm.is_root() ? std::accumulate(all.begin(), all.end(), 0.0) : 0);
}

/// The Hessian that a vector of this class would have if none of its cells were stored.
RowMatrix Objective::class_matrix(Half half, std::size_t own_class) const {
  const auto& others = grams_[half == Half::rows ? 1 : 0];
  Eigen::MatrixXd sum =
      problem.regularization * Eigen::MatrixXd::Identity(touched_.cols(), touched_.cols());
  for (std::size_t c = 0; c < others.size(); ++c)
    sum +=
        (half == Half::rows ? problem.unobserved[own_class][c] : problem.unobserved[c][own_class])
            .weight *
        others[c];
  return sum.cast<float>();
}

void Objective::add_quadratic(Half half, const RowMatrix& at, RowMatrix& sum) const {
  const auto& classes = members_[static_cast<int>(half)];
  for (std::size_t c = 0; c < classes.size(); ++c)
    add_mapped(at, classes[c], class_matrix(half, c), false, 1, sum, classes[c]);
}

RowMatrix Objective::gradient(Half half) {
  const RowMatrix& columns = factor(Half::columns);
  const Index k = columns.cols();
  const bool of_rows = half == Half::rows;
  RowMatrix sum = RowMatrix::Zero((of_rows ? touched_ : columns).rows(), k);
  for_each_cell(
      [&](auto width, std::size_t i, Index row, Index j, const Problem::Unobserved& otherwise) {
        const double product = simd::dot(width, &touched_(row, 0), &columns(j, 0), k);
        const CellLoss::Terms terms =
            problem.losses[problem.blocks[i]].at(product, problem.cells.values[i]);
        curvatures_[i] = static_cast<float>(terms.curvature - otherwise.weight);
        simd::add_scaled(width, static_cast<float>(terms.slope - otherwise.weight * product),
                         of_rows ? &columns(j, 0) : &std::as_const(touched_)(row, 0),
                         &sum(of_rows ? row : j, 0), k);
      });
  if (of_rows) {
    add_pulled_back(slack(touched_, &columns), sum);
    sum = reduced(sum);
  } else if (!tied_.empty()) {
    sum -= static_cast<float>(problem.tie) * slack(touched_, &columns);
  }
  add_quadratic(half, factor(half), sum);
  return sum;
}

RowMatrix Objective::curved(Half half, const RowMatrix& direction) const {
  const Index k = direction.cols();
  const bool of_rows = half == Half::rows;
  const RowMatrix of_touched = of_rows ? fetched(direction) : RowMatrix();
  const RowMatrix& own = of_rows ? of_touched : direction;
  const RowMatrix& other = of_rows ? factor(Half::columns) : touched_;
  RowMatrix sum = RowMatrix::Zero(own.rows(), k);
  for_each_cell(
      [&](auto width, std::size_t i, Index row, Index j, const Problem::Unobserved& /*otherwise*/) {
        if (curvatures_[i] == 0) return;
        const float* fixed = &other(of_rows ? j : row, 0);
        const Index at = of_rows ? row : j;
        simd::add_scaled(width, curvatures_[i] * simd::dot(width, fixed, &own(at, 0), k), fixed,
                         &sum(at, 0), k);
      });
  if (of_rows) {
    add_pulled_back(slack(own, nullptr), sum);
    sum = reduced(sum);
  } else {
    for (const Tied& slot : tied_) {
      for (const Index j : slot.columns)
        sum.row(j) += static_cast<float>(problem.tie) * direction.row(j);
    }
  }
  add_quadratic(half, direction, sum);
  return sum;
}

RowMatrix Objective::diagonal(Half half) const {
  const bool of_rows = half == Half::rows;
  const RowMatrix& other = of_rows ? factor(Half::columns) : touched_;
  RowMatrix sum = RowMatrix::Zero((of_rows ? touched_ : factor(half)).rows(), other.cols());
  for_each_cell([&](auto /*width*/, std::size_t i, Index row, Index j,
                    const Problem::Unobserved& /*otherwise*/) {
    sum.row(of_rows ? row : j) += curvatures_[i] * other.row(of_rows ? j : row).cwiseAbs2();
  });
  for (const Tied& slot : tied_) {
    const RowMatrix of_penalty = static_cast<float>(problem.tie) *
                                 (of_rows ? RowMatrix(slot.map.rowwise().squaredNorm().transpose())
                                          : RowMatrix(RowMatrix::Ones(1, sum.cols())));
    for (const Index at : of_rows ? slot.named : slot.columns) sum.row(at) += of_penalty;
  }
  if (of_rows) sum = reduced(sum);
  const auto& classes = members_[static_cast<int>(half)];
  for (std::size_t c = 0; c < classes.size(); ++c) {
    const RowMatrix own = class_matrix(half, c).diagonal().transpose();
    for (const Index at : classes[c]) sum.row(at) += own;
  }
  return sum;
}

}  // namespace blendspace::methods
