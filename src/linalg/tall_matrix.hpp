#pragma once

#include <algorithm>
#include <optional>

#include "linalg/column_matrix.hpp"
#include "linalg/petsc.hpp"
#include "parallel/halo.hpp"

namespace blendspace::linalg {

/// Which way a TallMatrix is centred: the means are taken over these.
enum class Centring { none, lines, coordinates };

/// A row-partitioned PETSc matrix B with no more columns than rows. Its rows are called *lines* and
/// its columns *coordinates*, since either may be the model's rows. A rank numbers the coordinates
/// that it owns first, and then the *ghosts*: those of other ranks that its lines touch.
///
/// B is scaled by a power of two to a Frobenius norm near 1, so that squares stay in range.
class TallMatrix {
 public:
  /// Collective. The columns of `matrix` become the lines.
  /// @throws InputError if it needs wider indices than this PETSc has.
  TallMatrix(ColumnMatrix matrix, Centring centring);
  TallMatrix(const TallMatrix&) = delete;
  TallMatrix& operator=(const TallMatrix&) = delete;

  /// With the centring, if any.
  Mat petsc() const { return centred_.get() != nullptr ? centred_.get() : stored_.get(); }

  /// Local. Calls `visit(coordinate, value)` for the stored cells of one of this rank's lines.
  template <class Visit>
  void for_each_cell(Index line, Visit&& visit) const {
    for_each_cell(
        line, 0, [](std::size_t /*coordinate*/) {}, visit);
  }
  /// Local. The same, with `fetch(coordinate)` for the cell that comes `ahead` after each.
  template <class Fetch, class Visit>
  void for_each_cell(Index line, Index ahead, Fetch&& fetch, Visit&& visit) const {
    const auto scan = [&](const Part& part, const PetscInt* columns, std::size_t first) {
      const Index last = std::ssize(part.values) - 1;
      for (Index i = part.starts[line], end = part.starts[line + 1]; i < end; ++i) {
        fetch(first + columns[std::min(i + ahead, last)]);
        visit(first + columns[i], part.values[i]);
      }
    };
    scan(own_, own_.columns.data(), 0);
    if (!ghosts.empty()) scan(other_, ghost_columns_, coordinates.size());
  }

  Index line_length(Index line) const {
    return own_.starts[line + 1] - own_.starts[line] +
           (ghosts.empty() ? 0 : other_.starts[line + 1] - other_.starts[line]);
  }
  std::size_t local_cells() const { return own_.values.size() + other_.values.size(); }
  std::size_t local_coordinates() const { return coordinates.size() + ghosts.size(); }
  bool is_centred() const { return centring_ != Centring::none; }

  /// Collective. Appends the ghosts' rows to the owned rows of `width` numbers each.
  template <class T>
  void append_ghosts(Buffer<T>& rows, std::size_t width) const {
    if (comm.size() == 1) return;
    rows.resize(local_coordinates() * width);
    halo_->fetch_into(rows.data(), width, rows.data() + coordinates.size() * width);
  }
  /// Collective. Adds the ghosts' rows to their owners'.
  void add_ghosts(double* rows, std::size_t width) const {
    if (comm.size() > 1) halo_->reduce(rows + coordinates.size() * width, rows, width);
  }

  parallel::Comm comm;
  parallel::Partition lines;
  parallel::Partition coordinates;
  /// Global and ascending.
  Buffer<Index> ghosts;
  /// The matrix that was given is this times B; 0 if it is all zeros.
  double unit = 0;
  /// The centred matrix is B − `line_shift` `coordinate_shift`ᵀ. One of the two holds the means.
  Buffer<double> line_shift;
  Buffer<double> coordinate_shift;

 private:
  /// PETSc works on these arrays without copying them.
  struct Part {
    Buffer<PetscInt> starts{0};
    Buffer<PetscInt> columns;
    Buffer<double> values;
  };
  void split(ColumnMatrix matrix);
  void hand_to_petsc();
  void centre();

  Centring centring_;
  Part own_;
  Part other_;
  const PetscInt* ghost_columns_ = nullptr;
  std::optional<parallel::Halo> halo_;
  OwnedMat stored_;
  OwnedVec line_vector_;
  OwnedVec coordinate_vector_;
  OwnedMat centred_;
};

}  // namespace blendspace::linalg
