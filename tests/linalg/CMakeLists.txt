blendspace_test(linalg MPI USES linalg)
