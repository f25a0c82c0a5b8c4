#pragma once

#include <Eigen/Core>
#include <array>
#include <span>
#include <vector>

#include "methods/cmf/problem.hpp"
#include "parallel/halo.hpp"

namespace blendspace::methods {

/// Vectors side by side, with zeros up to whole lanes.
using RowMatrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// The factor of the rows, or that of the columns.
enum class Half { rows, columns };

/// A Problem's objective at a pair of factors, with its derivatives in one of them. Functions are
/// collective, and cost cells × k + (rows + columns) × k². Cells and the column factor never move.
class Objective {
 public:
  Objective(const Problem& given, RowMatrix row_factor, RowMatrix column_factor);

  const RowMatrix& factor(Half half) const { return factors_[static_cast<int>(half)]; }
  void set(Half half, RowMatrix values);
  /// Brings each slot's map from concepts to features to its optimum.
  void fit_maps();

  /// Each block's loss, then the padding's, then the penalties.
  std::vector<double> parts() const;
  double value() const;

  /// Also fixes the point at which `curved` and `diagonal` are taken.
  RowMatrix gradient(Half half);
  /// The Hessian, which has a block for each vector, times `direction`.
  RowMatrix curved(Half half, const RowMatrix& direction) const;
  RowMatrix diagonal(Half half) const;

  /// Local. The vector that its slot's map gives a feature of this touched row; zeros without one.
  RowMatrix implied_feature(model::Slot slot, Index named) const;

  const Problem& problem;

 private:
  /// The features of one slot, and the touched rows that they name.
  struct Tied {
    std::vector<Index> columns;
    std::vector<Index> named;
    RowMatrix map;
  };

  template <class Visit>
  void for_each_cell(Visit visit) const;
  RowMatrix fetched(const RowMatrix& owned) const;
  RowMatrix reduced(const RowMatrix& touched) const;
  RowMatrix class_matrix(Half half, std::size_t own_class) const;
  void add_quadratic(Half half, const RowMatrix& at, RowMatrix& sum) const;
  RowMatrix slack(const RowMatrix& touched, const RowMatrix* columns) const;
  void add_pulled_back(const RowMatrix& slack, RowMatrix& touched) const;

  parallel::Halo halo_;
  std::array<RowMatrix, 2> factors_;
  RowMatrix touched_;
  /// For each half and class: its members, and their Gram matrix over all ranks.
  std::array<std::vector<std::vector<Index>>, 2> members_;
  std::array<std::vector<Eigen::MatrixXd>, 2> grams_;
  std::vector<Tied> tied_;
  /// For each cell, beyond what it would have if it were not stored.
  Buffer<float> curvatures_;
};

/// Collective. Fits the maps, and takes a damped Newton step in each factor. Given the objective
/// before, returns it after; it never rises.
double improve(Objective& objective, double before);

/// Collective. The mean reciprocal rank of the cells' rows among a fixed set of negative samples.
double sampled_mrr(const Objective& objective, std::span<const HeldOutCell> held_out);

}  // namespace blendspace::methods
