blendspace_test(svd MPI USES svd)
