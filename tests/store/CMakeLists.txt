blendspace_test(store MPI USES store)
