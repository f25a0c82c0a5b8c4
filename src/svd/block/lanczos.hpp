#pragma once

#include "svd/block/filter.hpp"
#include "svd/block/gram.hpp"

namespace blendspace::svd {

/// Approximate eigenpairs of a filtered Gram operator, as mixtures of a basis.
struct Ritz {
  /// Of G, descending.
  linalg::DenseVector values;
  /// Estimates, relative to the values.
  linalg::DenseVector residuals;
  linalg::DenseVector filtered_values;
  Dense mixing;
};

/// Block Lanczos on a polynomial of G with full orthogonalisation and thick restarts, in the
/// complement of some locked vectors. Every function is collective.
template <class T>
struct Lanczos {
  /// Drops the basis, and starts again from `start`.
  void begin(Panel<T> start, ChebyshevFilter next_filter);
  void step();
  Ritz ritz() const;
  /// Shrinks the basis to the first `panels` of Ritz vectors.
  void restart(const Ritz& ritz, Index panels);
  /// Adds the first `count` Ritz vectors to the locked ones, and uses up the basis.
  void lock(const Ritz& ritz, Index count);
  /// Local. The basis times one panel's worth of columns.
  Panel<T> mixture(const Dense& mixing) const;
  Panel<T> random_panel() { return gram.random_panel(seed++); }
  /// The vectors that the operator has been applied to.
  Index size() const { return projected.cols(); }

  Gram<T>& gram;
  std::uint64_t seed;
  ChebyshevFilter filter;
  std::vector<Panel<T>> locked;
  /// One for each lane of `locked`; `vacant` for a lane of zeros.
  std::vector<double> locked_values;
  static constexpr double vacant = -1;
  /// How many of the locked panels hold vectors that the filter would blow up.
  Index dominant_panels = 0;
  /// The last panel waits for the next step.
  std::vector<Panel<T>> basis;
  /// The operator times the basis, in terms of the basis with the waiting panel.
  Dense projected;

 private:
  Dense orthonormalize(Panel<T>& panel);
  PanelList<T> applied() const;
};

}  // namespace blendspace::svd
