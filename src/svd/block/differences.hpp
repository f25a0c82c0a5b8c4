#pragma once

#include "svd/block/twins.hpp"
#include "svd/spectrum.hpp"

namespace blendspace::svd {

/// The eigenpairs of G that merging twins takes away. A class of m members has m − 1 of them, all
/// with one value. Only those that could be among the `rank` largest are kept.
class TwinDifferences {
 public:
  /// Collective. `eigenvalues` has that of each owned class, or is empty if no twins are merged.
  TwinDifferences(const Twins& twins, const Buffer<double>& eigenvalues, Index rank);

  /// Descending, each as often as it occurs, and one more than `rank` at most.
  std::vector<double> eigenvalues() const;

  /// Collective. Adds those that are among the `rank` largest to a spectrum of the merged matrix.
  /// If there are any, its vectors are no longer by class.
  void add_to(Spectrum& spectrum) const;

 private:
  /// Helmert's contrast: the class's member `position` against all that come before it.
  struct Contrast {
    double eigenvalue;
    Index twin_class;
    Index position;
  };
  template <class T>
  void append_vectors(std::span<const Contrast> chosen, Panels<T>& panels) const;

  const Twins& twins_;
  Index rank_;
  std::vector<Contrast> contrasts_;
};

}  // namespace blendspace::svd
