blendspace_test(blend MPI USES blend store)
