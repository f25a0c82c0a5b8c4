// A SLEPc program that knows nothing of Blendspace. It solves the matrix in PETSc's binary file
// -file as the options say, and prints the outcome as JSON. With -again it then doubles the matrix
// and solves that from the first right vector. With -then TYPE it then solves with that type. With
// -shifted it adds u vᵀ / 10⁴, where u is all ones and v counts from 0, as a matrix of type LRC.
#include <petsctime.h>
#include <slepcsvd.h>

static PetscErrorCode solve_and_print(SVD svd, Mat matrix, Vec v) {
  PetscLogDouble start = 0;
  PetscLogDouble end = 0;
  PetscInt wanted = 0;
  PetscInt converged = 0;
  SVDConvergedReason reason = SVD_CONVERGED_ITERATING;
  Vec u = NULL;
  PetscCall(MatCreateVecs(matrix, NULL, &u));
  PetscCall(PetscTime(&start));
  PetscCall(SVDSolve(svd));
  PetscCall(SVDGetConverged(svd, &converged));
  if (converged > 0) PetscCall(SVDGetSingularTriplet(svd, 0, NULL, u, v));
  PetscCall(PetscTime(&end));
  PetscCall(SVDGetDimensions(svd, &wanted, NULL, NULL));
  PetscCall(SVDGetConvergedReason(svd, &reason));

  PetscReal worst = 0;
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "{\"values\": ["));
  for (PetscInt i = 0; i < PetscMin(converged, wanted); ++i) {
    PetscReal value = 0;
    PetscReal error = 0;
    PetscCall(SVDGetSingularTriplet(svd, i, &value, NULL, NULL));
    PetscCall(SVDComputeError(svd, i, SVD_ERROR_RELATIVE, &error));
    worst = PetscMax(worst, error);
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, "%s%.15e", i > 0 ? ", " : "", value));
  }
  PetscCall(PetscPrintf(PETSC_COMM_WORLD,
                        "], \"error\": %e, \"seconds\": %e, \"reason\": \"%s\"}\n", worst,
                        end - start, SVDConvergedReasons[reason]));
  return VecDestroy(&u);
}

static PetscErrorCode make_column(PetscInt local_rows, PetscReal start, PetscReal step,
                                  Mat* column) {
  PetscInt first = 0;
  PetscCall(
      MatCreateDense(PETSC_COMM_WORLD, local_rows, PETSC_DECIDE, PETSC_DECIDE, 1, NULL, column));
  PetscCall(MatGetOwnershipRange(*column, &first, NULL));
  for (PetscInt i = first; i < first + local_rows; ++i)
    PetscCall(MatSetValue(*column, i, 0, start + step * i, INSERT_VALUES));
  PetscCall(MatAssemblyBegin(*column, MAT_FINAL_ASSEMBLY));
  return MatAssemblyEnd(*column, MAT_FINAL_ASSEMBLY);
}

static PetscErrorCode shift(Mat* matrix) {
  PetscInt rows = 0;
  PetscInt columns = 0;
  Mat stored = *matrix;
  Mat u = NULL;
  Mat v = NULL;
  Vec weight = NULL;
  PetscCall(MatGetLocalSize(stored, &rows, &columns));
  PetscCall(make_column(rows, 1, 0, &u));
  PetscCall(make_column(columns, 0, 1, &v));
  PetscCall(VecCreateSeq(PETSC_COMM_SELF, 1, &weight));
  PetscCall(VecSet(weight, 1e-4));
  PetscCall(MatCreateLRC(stored, u, weight, v, matrix));
  PetscCall(MatDestroy(&u));
  PetscCall(MatDestroy(&v));
  PetscCall(VecDestroy(&weight));
  return MatDestroy(&stored);
}

int main(int argc, char** argv) {
  char path[PETSC_MAX_PATH_LEN] = "";
  char then[PETSC_MAX_PATH_LEN] = "";
  PetscBool again = PETSC_FALSE;
  PetscBool shifted = PETSC_FALSE;
  PetscViewer file = NULL;
  Mat matrix = NULL;
  Vec v = NULL;
  SVD svd = NULL;
  PetscCall(SlepcInitialize(&argc, &argv, NULL, NULL));
  PetscCall(PetscOptionsGetString(NULL, NULL, "-file", path, sizeof path, NULL));
  PetscCall(PetscOptionsGetBool(NULL, NULL, "-again", &again, NULL));
  PetscCall(PetscOptionsGetBool(NULL, NULL, "-shifted", &shifted, NULL));
  PetscCall(PetscOptionsGetString(NULL, NULL, "-then", then, sizeof then, NULL));
  PetscCall(PetscViewerBinaryOpen(PETSC_COMM_WORLD, path, FILE_MODE_READ, &file));
  PetscCall(MatCreate(PETSC_COMM_WORLD, &matrix));
  PetscCall(MatSetFromOptions(matrix));
  PetscCall(MatLoad(matrix, file));
  PetscCall(PetscViewerDestroy(&file));
  if (shifted) PetscCall(shift(&matrix));
  PetscCall(MatCreateVecs(matrix, &v, NULL));

  PetscCall(SVDCreate(PETSC_COMM_WORLD, &svd));
  PetscCall(SVDSetOperators(svd, matrix, NULL));
  PetscCall(SVDSetFromOptions(svd));
  PetscCall(solve_and_print(svd, matrix, v));
  if (again) {
    PetscCall(MatScale(matrix, 2));
    PetscCall(SVDSetOperators(svd, matrix, NULL));
    PetscCall(SVDSetInitialSpaces(svd, 1, &v, 0, NULL));
    PetscCall(solve_and_print(svd, matrix, v));
  }
  if (then[0] != '\0') {
    PetscCall(SVDSetType(svd, then));
    PetscCall(solve_and_print(svd, matrix, v));
  }
  PetscCall(SVDDestroy(&svd));
  PetscCall(VecDestroy(&v));
  PetscCall(MatDestroy(&matrix));
  return SlepcFinalize();
}
