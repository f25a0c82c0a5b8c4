#pragma once

#include <algorithm>
#include <optional>

#include "linalg/column_matrix.hpp"
#include "linalg/petsc.hpp"
#include "parallel/halo.hpp"

namespace blendspace::linalg {

/// Which way a matrix is centred: the means are taken over these.
enum class Centring { none, lines, coordinates };

struct PetscMatrix {
  /// An AIJ matrix, or if it is centred that and a term of rank 1, as PETSc's type LRC.
  OwnedMat mat;
  /// The matrix that was given is this times `mat`; 0 if it is all zeros. It is a power of two that
  /// brings the Frobenius norm near 1, so that squares stay in range.
  double unit = 0;
};

/// Collective. The columns of `matrix` become the rows of the result, which takes over their
/// memory.
/// @throws InputError if it needs wider indices than this PETSc has.
PetscMatrix to_petsc(ColumnMatrix matrix, Centring centring);

/// Collective. The largest power of two that is at most the 2-norm of all ranks' `parts`, or 0.
/// @throws InputError if that is not finite.
double power_of_two_near_norm(parallel::Comm comm,
                              std::initializer_list<std::span<const double>> parts);

/// A view of a row-partitioned PETSc matrix B with no more columns than rows. It reads PETSc's own
/// arrays, and copies no cell. B's rows are called *lines* and its columns *coordinates*, since
/// either may be the model's rows. A rank numbers the coordinates that it owns first, and then the
/// *ghosts*: those of other ranks that its lines touch.
///
/// B is seen scaled by a power of two to a Frobenius norm near 1, so that squares stay in range.
class TallMatrix {
 public:
  /// Collective. `matrix` must be one that `can_view` accepts, and must not change meanwhile.
  explicit TallMatrix(Mat matrix);
  /// Collective. The columns of `matrix` become the lines.
  /// @throws InputError if it needs wider indices than this PETSc has.
  TallMatrix(ColumnMatrix matrix, Centring centring);
  TallMatrix(const TallMatrix&) = delete;
  TallMatrix& operator=(const TallMatrix&) = delete;

  /// Local. Whether it is an AIJ matrix, or an LRC one that adds a term of rank 1 to such.
  static bool can_view(Mat matrix);

  /// With the centring, if any.
  Mat petsc() const { return whole_.get(); }

  /// Local. Calls `visit(coordinate, value)` for the stored cells of one of this rank's lines.
  template <class Visit>
  void for_each_cell(Index line, Visit&& visit) const {
    for_each_cell(
        line, 0, [](std::size_t /*coordinate*/) {}, visit);
  }
  /// Local. The same, with `fetch(coordinate)` for the cell that comes `ahead` after each.
  template <class Fetch, class Visit>
  void for_each_cell(Index line, Index ahead, Fetch&& fetch, Visit&& visit) const {
    const auto scan = [&, scale = scale_](const Part& part, std::size_t first) {
      const Index last = std::ssize(part.values) - 1;
      for (Index i = part.starts[line], end = part.starts[line + 1]; i < end; ++i) {
        fetch(first + part.columns[std::min(i + ahead, last)]);
        visit(first + part.columns[i], scale * part.values[i]);
      }
    };
    scan(own_, 0);
    if (!ghosts.empty()) scan(other_, coordinates.size());
  }

  std::size_t local_cells() const { return own_.values.size() + other_.values.size(); }
  std::size_t local_coordinates() const { return coordinates.size() + ghosts.size(); }
  bool is_centred() const { return is_centred_; }

  /// Collective. Appends the ghosts' rows to the owned rows of `width` numbers each.
  template <class T>
  void append_ghosts(Buffer<T>& rows, std::size_t width) const {
    if (comm.size() == 1) return;
    rows.resize(local_coordinates() * width);
    halo_->fetch_into(rows.data(), width, rows.data() + coordinates.size() * width);
  }
  /// Collective. Adds the ghosts' rows to their owners'.
  template <class T>
  void add_ghosts(T* rows, std::size_t width) const {
    if (comm.size() > 1) halo_->reduce(rows + coordinates.size() * width, rows, width);
  }

  parallel::Comm comm;
  parallel::Partition lines;
  parallel::Partition coordinates;
  /// Global and ascending.
  Buffer<Index> ghosts;
  /// The matrix that was given is this times B; 0 if it is all zeros.
  double unit = 0;
  /// The centred matrix is B − `line_shift` `coordinate_shift`ᵀ.
  Buffer<double> line_shift;
  Buffer<double> coordinate_shift;

 private:
  /// The arrays of a sequential AIJ matrix, which last as long as it does.
  struct Part {
    Part() = default;
    explicit Part(Mat sequential);

    const PetscInt* starts = nullptr;
    const PetscInt* columns = nullptr;
    std::span<const double> values;
  };
  explicit TallMatrix(const PetscMatrix& made);
  void view_cells(Mat stored);

  OwnedMat whole_;
  Part own_;
  Part other_;
  double scale_ = 1;
  bool is_centred_ = false;
  std::optional<parallel::Halo> halo_;
};

}  // namespace blendspace::linalg
