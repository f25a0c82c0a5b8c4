#include "linalg/tall_matrix.hpp"

#include <cmath>
#include <limits>

#include "core/error.hpp"

namespace blendspace::linalg {
namespace {

double power_of_two_near_norm(const ColumnMatrix& matrix) {
  double largest = 0;
  for (const double value : matrix.values) largest = std::max(largest, std::abs(value));
  largest = matrix.comm.max(largest);
  if (largest < std::numeric_limits<double>::min()) return 0;
  double squares = 0;
  const double inverse = 1 / largest;
  for (const double value : matrix.values) squares += (value * inverse) * (value * inverse);
  const double norm = largest * std::sqrt(matrix.comm.sum(squares));
  if (!std::isfinite(norm))
    fail("the matrix's values are too large to add up; scale the weights down");
  return std::ldexp(1.0, std::ilogb(norm));
}

}  // namespace

TallMatrix::TallMatrix(ColumnMatrix matrix, Centring centring)
    : comm(matrix.comm),
      lines(matrix.columns),
      coordinates(matrix.rows),
      unit(power_of_two_near_norm(matrix)),
      centring_(centring) {
  comm.agree([&] {
    constexpr Index most = std::numeric_limits<PetscInt>::max();
    if (lines.total() > most || std::ssize(matrix.values) > most) {
      fail(
          "the matrix is too large for this PETSc's 32-bit indices; use more ranks, or build "
          "Blendspace with the preset index64");
    }
    split(std::move(matrix));
  });
  hand_to_petsc();
  halo_.emplace(comm, coordinates, ghosts);
  if (is_centred()) centre();
}

void TallMatrix::split(ColumnMatrix matrix) {
  const double scale = unit > 0 ? 1 / unit : 0;
  // Room that is never touched costs no memory, and the owned values stay where they are.
  own_.values = std::move(matrix.values);
  own_.columns.resize(own_.values.size());
  own_.starts.resize(lines.size() + 1);
  const bool alone = comm.size() == 1;
  if (!alone) {
    other_.values.resize(own_.values.size() + 1);
    other_.columns.resize(own_.values.size() + 1);
    other_.starts.resize(lines.size() + 1);
  }
  const Index first = coordinates.begin();
  const auto count = static_cast<std::uint64_t>(coordinates.size());
  PetscInt owned = 0;
  PetscInt foreign = 0;
  for (Index line = 0; line < lines.size(); ++line) {
    for (std::size_t i = matrix.starts[line]; i < matrix.starts[line + 1]; ++i) {
      const Index coordinate = matrix.touched_rows[matrix.cell_rows[i]];
      const double value = own_.values[i] * scale;
      const bool is_owned = static_cast<std::uint64_t>(coordinate - first) < count;
      own_.columns[owned] = static_cast<PetscInt>(coordinate - first);
      own_.values[owned] = value;
      owned += is_owned ? 1 : 0;
      if (alone) continue;
      other_.columns[foreign] = static_cast<PetscInt>(coordinate);
      other_.values[foreign] = value;
      foreign += is_owned ? 0 : 1;
    }
    own_.starts[line + 1] = owned;
    if (!alone) other_.starts[line + 1] = foreign;
  }
  discard_pages(own_.values.data() + owned, own_.values.data() + own_.values.size());
  own_.values.resize(owned);
  other_.values.resize(foreign);
}

void TallMatrix::hand_to_petsc() {
  const auto m = static_cast<PetscInt>(lines.size());
  const auto n = static_cast<PetscInt>(coordinates.size());
  if (comm.size() == 1) {
    return check(MatCreateSeqAIJWithArrays(comm.get(), m, n, own_.starts.data(),
                                           own_.columns.data(), own_.values.data(), stored_.out()));
  }
  check(MatCreateMPIAIJWithSplitArrays(comm.get(), m, n, PETSC_DETERMINE, PETSC_DETERMINE,
                                       own_.starts.data(), own_.columns.data(), own_.values.data(),
                                       other_.starts.data(), other_.columns.data(),
                                       other_.values.data(), stored_.out()));
  // PETSc has numbered the ghosts; its arrays live as long as the matrix.
  Mat other = nullptr;
  const PetscInt* global = nullptr;
  const PetscInt* starts = nullptr;
  PetscInt count = 0;
  PetscBool done = PETSC_FALSE;
  check(MatMPIAIJGetSeqAIJ(stored_.get(), nullptr, &other, &global));
  check(MatGetSize(other, nullptr, &count));
  ghosts.assign(global, global + count);
  check(MatSetOption(other, MAT_USE_INODES, PETSC_FALSE));
  check(MatGetRowIJ(other, 0, PETSC_FALSE, PETSC_FALSE, &count, &starts, &ghost_columns_, &done));
}

void TallMatrix::centre() {
  const auto m = static_cast<PetscInt>(lines.size());
  const auto n = static_cast<PetscInt>(coordinates.size());
  line_shift.assign(m, 1.0);
  coordinate_shift.assign(n, 1.0);
  check(VecCreateMPIWithArray(comm.get(), 1, m, PETSC_DETERMINE, line_shift.data(),
                              line_vector_.out()));
  check(VecCreateMPIWithArray(comm.get(), 1, n, PETSC_DETERMINE, coordinate_shift.data(),
                              coordinate_vector_.out()));
  if (centring_ == Centring::lines) {
    check(MatMultTranspose(stored_.get(), line_vector_.get(), coordinate_vector_.get()));
    check(VecScale(coordinate_vector_.get(), 1 / static_cast<double>(lines.total())));
  } else {
    check(MatMult(stored_.get(), coordinate_vector_.get(), line_vector_.get()));
    check(VecScale(line_vector_.get(), 1 / static_cast<double>(coordinates.total())));
  }

  static constexpr auto product = [](Mat shell, Vec x, Vec y, bool forward) -> PetscErrorCode {
    TallMatrix* self = nullptr;
    PetscScalar along = 0;
    PetscCall(MatShellGetContext(shell, &self));
    PetscCall((forward ? MatMult : MatMultTranspose)(self->stored_.get(), x, y));
    PetscCall(VecDot(x, (forward ? self->coordinate_vector_ : self->line_vector_).get(), &along));
    return VecAXPY(y, -along, (forward ? self->line_vector_ : self->coordinate_vector_).get());
  };
  const auto forward = +[](Mat shell, Vec x, Vec y) { return product(shell, x, y, true); };
  const auto backward = +[](Mat shell, Vec x, Vec y) { return product(shell, x, y, false); };
  check(MatCreateShell(comm.get(), m, n, PETSC_DETERMINE, PETSC_DETERMINE, this, centred_.out()));
  check(MatShellSetOperation(centred_.get(), MATOP_MULT, reinterpret_cast<void (*)()>(forward)));
  check(MatShellSetOperation(centred_.get(), MATOP_MULT_TRANSPOSE,
                             reinterpret_cast<void (*)()>(backward)));
}

}  // namespace blendspace::linalg
