blendspace_test(parallel MPI USES parallel)
