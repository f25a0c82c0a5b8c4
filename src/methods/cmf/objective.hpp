#pragma once

#include "methods/cmf/problem.hpp"
#include "methods/cmf/rows.hpp"
#include "parallel/halo.hpp"

#include <array>
#include <vector>

namespace blendspace::methods {

/// The factor of the rows, or that of the columns.
enum class Half { rows, columns };

/// A Problem's objective at a pair of factors, with its derivatives in one of them. Functions are
/// collective, and cost cells × k + (rows + columns) × k². Cells and the column factor never move.
class Objective {
 public:
  Objective(const Problem& given, Rows row_factor, Rows column_factor);

  const Rows& factor(Half half) const { return factors_[static_cast<int>(half)]; }
  void set(Half half, Rows values);
  /// Brings each slot's map from concepts to features to its optimum.
  void fit_maps();

  /// Each block's loss, then the padding's, then the penalties.
  std::vector<double> parts() const;
  double value() const;

  /// Also fixes the point at which `curved` and `diagonal` are taken.
  Rows gradient(Half half);
  /// The Hessian, which has a block for each vector, times `direction`.
  Rows curved(Half half, const Rows& direction) const;
  Rows diagonal(Half half) const;

  /// Local. The vector that its slot's map gives a feature of this touched row; zeros without one.
  Rows implied_feature(model::Slot slot, Index named) const;

  const Problem& problem;

 private:
  /// The features of one slot, and the touched rows that they name.
  struct Tied {
    std::vector<Index> columns;
    std::vector<Index> named;
    Rows map;
  };

  template <class Visit>
  void for_each_cell(Visit visit) const;
  Rows fetched(const Rows& owned) const;
  Rows reduced(const Rows& touched) const;
  Rows class_matrix(Half half, std::size_t own_class) const;
  void add_quadratic(Half half, const Rows& at, Rows& sum) const;
  Rows slack(const Rows& touched, const Rows* columns) const;
  void add_pulled_back(const Rows& slack, Rows& touched) const;

  parallel::Halo halo_;
  std::array<Rows, 2> factors_;
  Rows touched_;
  /// For each half and class: its members, and their Gram matrix over all ranks.
  std::array<std::vector<std::vector<Index>>, 2> members_;
  std::array<std::vector<Eigen::MatrixXd>, 2> grams_;
  std::vector<Tied> tied_;
  /// For each cell, beyond what it would have if it were not stored.
  Buffer<float> curvatures_;
};

}  // namespace blendspace::methods
