#include "svd/block/twins.hpp"

#include "core/ranked_bits.hpp"

namespace blendspace::svd {

using simd::lanes;

Twins::Twins(const TallMatrix& whole)
    : matrix(whole), classes(whole.coordinates), ghosts(whole.ghosts) {}

Twins::Twins(const TallMatrix& whole, Buffer<Index> numbers, Index total)
    : matrix(whole), classes(parallel::Partition::even(whole.comm, total)) {
  matrix.append_ghosts(numbers, 1);
  RankedBits foreign(0, total);
  for (const Index number : numbers) {
    if (!classes.owns(number)) foreign.insert(number);
  }
  ghosts = foreign.close();
  class_of_.resize(numbers.size());
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    class_of_[i] = classes.owns(numbers[i]) ? numbers[i] - classes.begin()
                                            : classes.size() + foreign.position(numbers[i]);
  }
  halo_.emplace(matrix.comm, classes, ghosts);
  members_.assign(local_classes(), 0);
  for (Index i = 0; i < matrix.coordinates.size(); ++i) ++members_[class_of_[i]];
  add_ghosts(members_.data(), 1);
  append_ghosts(members_, 1);
}

template <class T>
Buffer<T> Twins::expanded(Buffer<T> by_class) const {
  if (!merges()) return by_class;
  append_ghosts(by_class, lanes);
  Buffer<T> panel(matrix.coordinates.size() * lanes);
  for (Index i = 0; i < matrix.coordinates.size(); ++i)
    std::copy_n(&by_class[class_of(i) * lanes], lanes, &panel[i * lanes]);
  return panel;
}

template <class T>
Buffer<T> Twins::averaged(Buffer<T> panel) const {
  if (!merges()) return panel;
  // A float32 sum over a large class would lose its digits.
  Buffer<double> sums(local_classes() * lanes, 0.0);
  for (Index i = 0; i < matrix.coordinates.size(); ++i) {
    double* sum = &sums[class_of(i) * lanes];
    for (int l = 0; l < lanes; ++l) sum[l] += panel[i * lanes + l];
  }
  add_ghosts(sums.data(), lanes);
  panel = Buffer<T>(classes.size() * lanes);
  for (std::size_t i = 0; i < panel.size(); ++i)
    panel[i] = static_cast<T>(sums[i] / static_cast<double>(members_[i / lanes]));
  return panel;
}

template Buffer<float> Twins::expanded(Buffer<float>) const;
template Buffer<double> Twins::expanded(Buffer<double>) const;
template Buffer<float> Twins::averaged(Buffer<float>) const;
template Buffer<double> Twins::averaged(Buffer<double>) const;

}  // namespace blendspace::svd
