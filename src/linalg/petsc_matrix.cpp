#include <Eigen/Core>
#include <cmath>
#include <limits>
#include <memory>

#include "core/error.hpp"
#include "linalg/tall_matrix.hpp"

namespace blendspace::linalg {
namespace {

/// PETSc works on these without copying them.
struct Arrays {
  struct Part {
    Buffer<PetscInt> starts{0};
    Buffer<PetscInt> columns;
    Buffer<double> values;
  };
  /// The cells in the columns that this rank owns, and the rest.
  Part own;
  Part other;
};

void split(ColumnMatrix matrix, double scale, Arrays& arrays) {
  auto& [own, other] = arrays;
  // Room that is never touched costs no memory, and the owned values stay where they are.
  own.values = std::move(matrix.values);
  own.columns.resize(own.values.size());
  own.starts.resize(matrix.columns.size() + 1);
  const bool alone = matrix.comm.size() == 1;
  if (!alone) {
    other.values.resize(own.values.size() + 1);
    other.columns.resize(own.values.size() + 1);
    other.starts.resize(matrix.columns.size() + 1);
  }
  const Index first = matrix.rows.begin();
  const auto count = static_cast<std::uint64_t>(matrix.rows.size());
  PetscInt owned = 0;
  PetscInt foreign = 0;
  for (Index line = 0; line < matrix.columns.size(); ++line) {
    for (std::size_t i = matrix.starts[line]; i < matrix.starts[line + 1]; ++i) {
      const Index coordinate = matrix.touched_rows[matrix.cell_rows[i]];
      const double value = own.values[i] * scale;
      const bool is_owned = static_cast<std::uint64_t>(coordinate - first) < count;
      own.columns[owned] = static_cast<PetscInt>(coordinate - first);
      own.values[owned] = value;
      owned += is_owned ? 1 : 0;
      if (alone) continue;
      other.columns[foreign] = static_cast<PetscInt>(coordinate);
      other.values[foreign] = value;
      foreign += is_owned ? 0 : 1;
    }
    own.starts[line + 1] = owned;
    if (!alone) other.starts[line + 1] = foreign;
  }
  discard_pages(own.values.data() + owned, own.values.data() + own.values.size());
}

/// Has the arrays freed when the matrix is.
void give_to(Mat mat, std::unique_ptr<Arrays> arrays) {
  Owned<PetscContainer, PetscContainerDestroy> container;
  check(PetscContainerCreate(PETSC_COMM_SELF, container.out()));
  check(PetscContainerSetPointer(container.get(), arrays.release()));
#if PETSC_VERSION_GE(3, 23, 0)
  check(PetscContainerSetCtxDestroy(container.get(), [](auto held) {
    delete *reinterpret_cast<Arrays**>(held);
    return success;
  }));
#else
  check(PetscContainerSetUserDestroy(container.get(), [](void* held) {
    delete static_cast<Arrays*>(held);
    return success;
  }));
#endif
  check(PetscObjectCompose(as_object(mat), "blendspace_arrays", as_object(container.get())));
}

/// `stored` − a bᵀ, where one of the two holds the means and the other ones.
OwnedMat centred(parallel::Comm comm, Mat stored, Centring centring) {
  OwnedVec over_coordinates;
  OwnedVec over_lines;
  check(MatCreateVecs(stored, over_coordinates.out(), over_lines.out()));
  const bool of_lines = centring == Centring::lines;
  Vec ones = (of_lines ? over_lines : over_coordinates).get();
  Vec means = (of_lines ? over_coordinates : over_lines).get();
  PetscInt count = 0;
  check(VecGetSize(ones, &count));
  check(VecSet(ones, 1));
  check((of_lines ? MatMultTranspose : MatMult)(stored, ones, means));
  check(VecScale(means, -1 / static_cast<double>(count)));

  const auto as_matrix = [&](Vec vector) {
    OwnedMat column;
    PetscInt rows = 0;
    Vec target = nullptr;
    check(VecGetLocalSize(vector, &rows));
    check(
        MatCreateDense(comm.get(), rows, PETSC_DECIDE, PETSC_DETERMINE, 1, nullptr, column.out()));
    check(MatDenseGetColumnVecWrite(column.get(), 0, &target));
    check(VecCopy(vector, target));
    check(MatDenseRestoreColumnVecWrite(column.get(), 0, &target));
    check(MatAssemblyBegin(column.get(), MAT_FINAL_ASSEMBLY));
    check(MatAssemblyEnd(column.get(), MAT_FINAL_ASSEMBLY));
    return column;
  };
  const OwnedMat left = as_matrix(over_lines.get());
  const OwnedMat right = as_matrix(over_coordinates.get());
  OwnedMat sum;
  check(MatCreateLRC(stored, left.get(), nullptr, right.get(), sum.out()));
  return sum;
}

}  // namespace

double power_of_two_near_norm(parallel::Comm comm,
                              std::initializer_list<std::span<const double>> parts) {
  const auto entries = [](std::span<const double> values) {
    return Eigen::Map<const Eigen::ArrayXd>(values.data(), std::ssize(values));
  };
  double largest = 0;
  for (const std::span<const double> values : parts) {
    if (!values.empty()) largest = std::max(largest, entries(values).abs().maxCoeff());
  }
  largest = comm.max(largest);
  const bool is_zero = largest < std::numeric_limits<double>::min();
  const double inverse = is_zero ? 0 : 1 / largest;
  double squares = 0;
  for (const std::span<const double> values : parts)
    squares += (entries(values) * inverse).square().sum();
  const double norm = largest * std::sqrt(comm.sum(squares));
  if (!std::isfinite(norm))
    fail("the matrix's values are not finite, or too large to add up; scale the weights down");
  return is_zero ? 0 : std::ldexp(1.0, std::ilogb(norm));
}

PetscMatrix to_petsc(ColumnMatrix matrix, Centring centring) {
  const parallel::Comm comm = matrix.comm;
  const auto m = static_cast<PetscInt>(matrix.columns.size());
  const auto n = static_cast<PetscInt>(matrix.rows.size());
  PetscMatrix result{.unit = power_of_two_near_norm(comm, {matrix.values})};
  auto arrays = std::make_unique<Arrays>();
  comm.agree([&] {
    constexpr Index most = std::numeric_limits<PetscInt>::max();
    if (matrix.columns.total() > most || std::ssize(matrix.values) > most) {
      fail(
          "the matrix is too large for this PETSc's 32-bit indices; use more ranks, or build "
          "Blendspace with the preset index64");
    }
    split(std::move(matrix), result.unit > 0 ? 1 / result.unit : 0, *arrays);
  });
  auto& [own, other] = *arrays;
  if (comm.size() == 1) {
    check(MatCreateSeqAIJWithArrays(comm.get(), m, n, own.starts.data(), own.columns.data(),
                                    own.values.data(), result.mat.out()));
  } else {
    check(MatCreateMPIAIJWithSplitArrays(comm.get(), m, n, PETSC_DETERMINE, PETSC_DETERMINE,
                                         own.starts.data(), own.columns.data(), own.values.data(),
                                         other.starts.data(), other.columns.data(),
                                         other.values.data(), result.mat.out()));
  }
  give_to(result.mat.get(), std::move(arrays));
  if (centring != Centring::none) result.mat = centred(comm, result.mat.get(), centring);
  return result;
}

}  // namespace blendspace::linalg
