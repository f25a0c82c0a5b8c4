blendspace_test(pipeline MPI USES pipeline)
