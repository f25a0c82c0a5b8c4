blendspace_test(indexing MPI USES indexing store)
