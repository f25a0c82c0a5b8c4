#pragma once

#include <vector>

#include "svd/block/gram.hpp"

namespace blendspace::svd {

/// A Chebyshev polynomial that stays within ±1 from 0 to `cut` and grows fast above it. Degree 1
/// stands for no filter at all: the eigenvalue itself.
struct ChebyshevFilter {
  int degree = 1;
  double cut = 0;

  bool is_plain() const { return degree == 1; }
  /// The polynomial is a multiple of Π (λ − root). The order keeps partial products moderate.
  std::vector<double> roots() const;
  /// What each factor is multiplied by.
  double scale() const;
  /// The logarithm of how much one more degree raises an eigenvalue above the cut.
  double growth(double eigenvalue) const;
  /// The eigenvalue that the polynomial takes to `filtered`; the cut for one that it has damped.
  double eigenvalue(double filtered) const;
  /// Bounds the residual in G, over the eigenvalue, of a Ritz pair of the polynomial.
  double relative_residual(double filtered, double residual) const;
};

/// Approximate eigenpairs of a filtered Gram operator, as mixtures of a basis.
struct Ritz {
  /// Of G, descending.
  linalg::DenseVector values;
  /// Estimates, relative to the values.
  linalg::DenseVector residuals;
  linalg::DenseVector filtered_values;
  Dense mixing;
};

/// Block Lanczos on a polynomial of G with partial reorthogonalisation and thick restarts, in the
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
  /// How far two vectors of the basis may be from orthogonal.
  double allowed_loss;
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
  /// The panels of the basis that a new one is made orthogonal to at first. That is enough if it
  /// has at least `least_length` in every direction.
  struct Reorthogonalisation {
    std::vector<Index> panels;
    double least_length = 0;
  };
  Reorthogonalisation against_all() const;
  Reorthogonalisation against_needed() const;
  Dense orthonormalize(Panel<T>& panel, Reorthogonalisation against);
  /// Local. The first panels of the basis become the applied ones times `mixing`.
  void rotate(Dense mixing);
  PanelList<T> applied() const;
};

}  // namespace blendspace::svd
