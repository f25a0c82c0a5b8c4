// A SLEPc program that knows nothing of Blendspace. It solves the matrix in PETSc's binary file
// -file as the options say, and prints the outcome as JSON. With -again it then doubles the matrix
// and solves that from the first right vector.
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

int main(int argc, char** argv) {
  char path[PETSC_MAX_PATH_LEN] = "";
  PetscBool again = PETSC_FALSE;
  PetscViewer file = NULL;
  Mat matrix = NULL;
  Vec v = NULL;
  SVD svd = NULL;
  PetscCall(SlepcInitialize(&argc, &argv, NULL, NULL));
  PetscCall(PetscOptionsGetString(NULL, NULL, "-file", path, sizeof path, NULL));
  PetscCall(PetscOptionsGetBool(NULL, NULL, "-again", &again, NULL));
  PetscCall(PetscViewerBinaryOpen(PETSC_COMM_WORLD, path, FILE_MODE_READ, &file));
  PetscCall(MatCreate(PETSC_COMM_WORLD, &matrix));
  PetscCall(MatSetFromOptions(matrix));
  PetscCall(MatLoad(matrix, file));
  PetscCall(PetscViewerDestroy(&file));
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
  PetscCall(SVDDestroy(&svd));
  PetscCall(VecDestroy(&v));
  PetscCall(MatDestroy(&matrix));
  return SlepcFinalize();
}
