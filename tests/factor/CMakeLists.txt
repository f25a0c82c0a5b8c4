blendspace_test(factor MPI USES factor)
