#pragma once

#include <memory>
#include <optional>

#include "core/simd.hpp"
#include "linalg/tall_matrix.hpp"

/// Two coordinates are *twins* if swapping them leaves G = BᵀB as it is. Papers that cite the same
/// genes are twins, though each has lines of its own, and so are synonyms that name each other.
///
/// The differences within a class of twins are eigenvectors of G, with the eigenvalue Gᵢᵢ − Gᵢⱼ.
/// All other eigenvectors are constant on every class, so a solver needs one row for each class.
namespace blendspace::svd {

using linalg::TallMatrix;

/// The classes of twins. Each rank owns a range of them, and numbers those that it meets as a
/// TallMatrix does its coordinates: its own first, and then the ghosts.
///
/// An array *by class* has for each class the row that all its members share.
class Twins {
 public:
  /// Local. Every coordinate is a class of its own.
  explicit Twins(const TallMatrix& matrix);
  /// Collective. `numbers` has the class of each owned coordinate, out of `total`.
  Twins(const TallMatrix& matrix, Buffer<Index> numbers, Index total);

  /// Whether some class has several members.
  bool merges() const { return halo_.has_value(); }
  std::size_t local_classes() const { return classes.size() + ghosts.size(); }
  /// Of an owned coordinate, or of one of the matrix's ghosts.
  std::size_t class_of(std::size_t coordinate) const {
    return merges() ? class_of_[coordinate] : coordinate;
  }
  Index members(std::size_t local_class) const { return merges() ? members_[local_class] : 1; }

  /// Collective. Appends the ghosts' rows to the owned rows of `width` numbers each.
  template <class T>
  void append_ghosts(Buffer<T>& rows, std::size_t width) const {
    if (!merges()) return matrix.append_ghosts(rows, width);
    rows.resize(local_classes() * width);
    halo_->fetch_into(rows.data(), width, rows.data() + classes.size() * width);
  }
  /// Collective. Adds the ghosts' rows to their owners'.
  template <class T>
  void add_ghosts(T* rows, std::size_t width) const {
    if (!merges()) return matrix.add_ghosts(rows, width);
    halo_->reduce(rows + classes.size() * width, rows, width);
  }

  /// Collective. From a panel by class to one over the coordinates.
  template <class T>
  Buffer<T> expanded(Buffer<T> by_class) const;
  /// Collective. From a panel over the coordinates to each class's mean.
  template <class T>
  Buffer<T> averaged(Buffer<T> panel) const;

  /// Collective. For each of `width` vectors by class, its product with the shift that centring
  /// takes from every line. `rows` must have the ghosts'.
  template <class T>
  std::vector<double> along_shift(const Buffer<T>& rows, std::size_t width) const {
    std::vector<double> sums(width, 0.0);
    if (!matrix.is_centred()) return sums;
    for (std::size_t i = 0; i < matrix.coordinate_shift.size(); ++i) {
      for (std::size_t l = 0; l < width; ++l)
        sums[l] += matrix.coordinate_shift[i] * rows[class_of(i) * width + l];
    }
    matrix.comm.reduce_in_place(sums);
    return sums;
  }

  const TallMatrix& matrix;
  parallel::Partition classes;
  /// Global and ascending.
  Buffer<Index> ghosts;

 private:
  Buffer<LocalIndex> class_of_;
  Buffer<Index> members_;
  std::optional<parallel::Halo> halo_;
};

/// Collective. The classes do not depend on the rank count. A few twins may be missed, and all are
/// left apart if merging them would gain too little. Values count as equal if they differ by far
/// less than `tolerance`.
///
/// Cost: one pass over the cells, with one number for each, and a few exchanges of coordinates.
std::shared_ptr<const Twins> find_twins(const TallMatrix& matrix, double tolerance);

}  // namespace blendspace::svd
