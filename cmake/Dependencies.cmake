# Libraries that several modules share. A library that one module uses is found in that module.
find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(OPENBLAS REQUIRED IMPORTED_TARGET openblas)
# Debian has it apart. Elsewhere it is part of OpenBLAS.
pkg_check_modules(LAPACKE IMPORTED_TARGET lapacke)
find_package(Threads REQUIRED)

set(SLEPC_MODULE SLEPc CACHE STRING "pkg-config name of SLEPc; SLEPc64 has 64-bit indices on Debian")
if(SKBUILD AND NOT BLENDSPACE_ASKING_ONLY)
  pkg_check_modules(ANY_SLEPC QUIET ${SLEPC_MODULE})
  if(NOT ANY_SLEPC_FOUND)
    message(WARNING "PETSc and SLEPc are missing, so only the half of Blendspace that asks is installed")
    set(BLENDSPACE_ASKING_ONLY ON)
  endif()
endif()

if(BLENDSPACE_ASKING_ONLY)
  # Debian gives the plain name to whichever HDF5 was installed last.
  pkg_search_module(SERIAL_HDF5 REQUIRED IMPORTED_TARGET hdf5-serial hdf5)
  set(BLENDSPACE_HDF5 PkgConfig::SERIAL_HDF5)
  return()
endif()
set(BLENDSPACE_HDF5 HDF5::HDF5 MPI::MPI_CXX)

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

pkg_check_modules(SLEPC REQUIRED IMPORTED_TARGET ${SLEPC_MODULE})
