#include "linalg/tall_matrix.hpp"

namespace blendspace::linalg {
namespace {

/// Whether it has this type, or one that is derived from it.
bool is_a(Mat matrix, const char* type) {
  PetscBool is = PETSC_FALSE;
  check(PetscObjectBaseTypeCompare(as_object(matrix), type, &is));
  return is == PETSC_TRUE;
}

/// `stored` + `left` diag(`weights`) `right`ᵀ. All but the first are null for a plain matrix.
struct LowRankSum {
  explicit LowRankSum(Mat matrix) : stored(matrix) {
    if (is_a(matrix, MATLRC)) check(MatLRCGetMats(matrix, &stored, &left, &weights, &right));
  }

  Mat stored;
  Mat left = nullptr;
  Vec weights = nullptr;
  Mat right = nullptr;
};

Buffer<double> first_column(Mat dense, double factor) {
  PetscInt rows = 0;
  const PetscScalar* entries = nullptr;
  check(MatGetLocalSize(dense, &rows, nullptr));
  check(MatDenseGetArrayRead(dense, &entries));
  Buffer<double> column(rows);
  for (PetscInt i = 0; i < rows; ++i) column[i] = factor * entries[i];
  check(MatDenseRestoreArrayRead(dense, &entries));
  return column;
}

}  // namespace

bool TallMatrix::can_view(Mat matrix) {
  const LowRankSum terms(matrix);
  PetscInt rank = 1;
  if (terms.left != nullptr) check(MatGetSize(terms.left, nullptr, &rank));
  return terms.stored != nullptr && rank == 1 &&
         (is_a(terms.stored, MATSEQAIJ) || is_a(terms.stored, MATMPIAIJ));
}

TallMatrix::Part::Part(Mat sequential) {
  PetscInt count = 0;
  PetscBool done = PETSC_FALSE;
  check(MatGetRowIJ(sequential, 0, PETSC_FALSE, PETSC_FALSE, &count, &starts, &columns, &done));
  const PetscScalar* entries = nullptr;
  check(MatSeqAIJGetArrayRead(sequential, &entries));
  values = {entries, static_cast<std::size_t>(starts[count])};
  check(MatSeqAIJRestoreArrayRead(sequential, &entries));
}

TallMatrix::TallMatrix(Mat matrix) : comm(PetscObjectComm(as_object(matrix))) {
  check(PetscObjectReference(as_object(matrix)));
  *whole_.out() = matrix;
  const LowRankSum terms(matrix);
  view_cells(terms.stored);
  unit = power_of_two_near_norm(comm, {own_.values, other_.values});
  // A matrix that was scaled before stays as it is, however its norm is rounded this time.
  if (unit == 0.5 || unit == 2) unit = 1;
  scale_ = unit > 0 ? 1 / unit : 0;

  is_centred_ = terms.left != nullptr;
  if (!is_centred_) return;
  PetscScalar weight = 1;
  if (terms.weights != nullptr) check(VecSum(terms.weights, &weight));
  line_shift = first_column(terms.left, -weight * scale_);
  coordinate_shift = first_column(terms.right, 1);
}

TallMatrix::TallMatrix(ColumnMatrix matrix, Centring centring)
    : TallMatrix(to_petsc(std::move(matrix), centring)) {}

TallMatrix::TallMatrix(const PetscMatrix& made) : TallMatrix(made.mat.get()) { unit *= made.unit; }

void TallMatrix::view_cells(Mat stored) {
  PetscInt local_lines = 0;
  PetscInt owned = 0;
  check(MatGetLocalSize(stored, &local_lines, &owned));
  lines = parallel::Partition::from_local_size(comm, local_lines);
  coordinates = parallel::Partition::from_local_size(comm, owned);
  if (is_a(stored, MATSEQAIJ)) {
    own_ = Part(stored);
    return;
  }
  Mat own = nullptr;
  Mat other = nullptr;
  const PetscInt* global = nullptr;
  PetscInt count = 0;
  check(MatMPIAIJGetSeqAIJ(stored, &own, &other, &global));
  check(MatGetSize(other, nullptr, &count));
  own_ = Part(own);
  other_ = Part(other);
  if (!other_.values.empty()) ghosts.assign(global, global + count);
  halo_.emplace(comm, coordinates, ghosts);
}

}  // namespace blendspace::linalg
