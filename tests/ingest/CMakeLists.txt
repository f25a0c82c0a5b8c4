blendspace_test(ingest MPI USES ingest store)
