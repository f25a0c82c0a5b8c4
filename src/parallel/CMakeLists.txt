find_package(tsl-robin-map REQUIRED)
blendspace_module(parallel USES core PUBLIC MPI::MPI_CXX PRIVATE tsl::robin_map)
