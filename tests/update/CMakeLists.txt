blendspace_test(update MPI USES update)
