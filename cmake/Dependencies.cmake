# Libraries that several modules share. A library that one module uses is found in that module.
find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS C CXX)

set(HDF5_PREFER_PARALLEL ON)
find_package(HDF5 REQUIRED COMPONENTS C)
# HDF5_IS_PARALLEL is false for some parallel builds, so ask the header.
include(CheckSymbolExists)
set(CMAKE_REQUIRED_INCLUDES ${HDF5_INCLUDE_DIRS})
check_symbol_exists(H5_HAVE_PARALLEL H5pubconf.h HAVE_PARALLEL_HDF5)
unset(CMAKE_REQUIRED_INCLUDES)
if(NOT HAVE_PARALLEL_HDF5)
  message(FATAL_ERROR "Parallel HDF5 is required (Debian: libhdf5-openmpi-dev)")
endif()

set(SLEPC_MODULE SLEPc CACHE STRING "pkg-config name of SLEPc; SLEPc64 has 64-bit indices on Debian")
pkg_check_modules(SLEPC REQUIRED IMPORTED_TARGET ${SLEPC_MODULE})
pkg_check_modules(OPENBLAS REQUIRED IMPORTED_TARGET openblas)
