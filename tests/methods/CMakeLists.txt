blendspace_test(methods MPI USES methods)
