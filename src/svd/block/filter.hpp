#pragma once

#include <vector>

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

}  // namespace blendspace::svd
