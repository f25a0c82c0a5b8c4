cmake_minimum_required(VERSION 3.22)
project(blendspace VERSION 1.0.0 LANGUAGES C CXX
        DESCRIPTION "Blends large, noisy knowledge into a space one can reason in")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(BLENDSPACE_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(BLENDSPACE_ASKING_ONLY "Leave out all that builds models, and so MPI, PETSc and SLEPc" OFF)
option(BLENDSPACE_PYTHON "Build the Python package, in python/" ON)
option(BLENDSPACE_WERROR "Treat compiler warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Compiling each module as one file takes half the time. Turn it off to work on the code.
option(CMAKE_UNITY_BUILD "Compile each module as one file" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
set(CMAKE_OPTIMIZE_DEPENDENCIES ON)

# On Arm a plain char has no sign, and text must be read alike everywhere.
add_compile_options(-fsigned-char)

# Boost is found by its own files, and not by CMake's old module.
if(POLICY CMP0167)
  cmake_policy(SET CMP0167 NEW)
endif()
include(cmake/Dependencies.cmake)
include(cmake/Modules.cmake)

blendspace_add_folders(src
  NEED_MPI blend curation indexing ingest learning linalg methods parallel pipeline plugin store svd update)
include(cmake/Install.cmake)
if(BLENDSPACE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
