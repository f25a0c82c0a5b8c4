blendspace_module(parallel USES core PUBLIC MPI::MPI_CXX PRIVATE tsl::robin_map)
