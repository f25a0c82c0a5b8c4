add_executable(plain_svd plain_svd.c)
target_link_libraries(plain_svd PRIVATE PkgConfig::SLEPC MPI::MPI_C)
