# Makes Open MPI start quickly and share few cores politely. For one machine only.
set(BLENDSPACE_TEST_ENVIRONMENT
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_pml=ob1
    OMPI_MCA_btl=self,vader OMPI_MCA_ess_singleton_isolated=1 OMPI_MCA_mpi_yield_when_idle=1
    OMPI_MCA_oob_tcp_if_include=lo HWLOC_COMPONENTS=-gl OPENBLAS_NUM_THREADS=1)

add_library(test_support STATIC support/files.cpp)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(test_support PRIVATE PROJECT_ROOT="${PROJECT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC blendspace_core GTest::gtest)
if(NOT BLENDSPACE_ASKING_ONLY)
  add_library(test_mpi_main STATIC support/mpi_main.cpp)
  target_link_libraries(test_mpi_main PUBLIC test_support blendspace_parallel)
  # MPICH starts more ranks than cores without being told.
  set(launcher ${MPIEXEC_EXECUTABLE})
  execute_process(COMMAND ${MPIEXEC_EXECUTABLE} --version OUTPUT_VARIABLE version)
  if(NOT version MATCHES HYDRA)
    list(APPEND launcher --oversubscribe --bind-to none)
  endif()
endif()

# blendspace_test(name [MPI] [USES module...] [LIBRARIES library...])
# Makes <name>_test from the calling folder's sources. With MPI it runs on 1, 2, 3 and 4 ranks,
# and on nodes of 2, 2 and 1. `ctest -L unit` runs all such tests.
function(blendspace_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "MPI" "" "USES;LIBRARIES")
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  list(TRANSFORM arg_USES PREPEND blendspace_)
  add_executable(${name}_test ${sources})
  target_link_libraries(${name}_test PRIVATE ${arg_USES} ${arg_LIBRARIES})
  # Test bodies gain nothing from optimisation, and compile three times faster without it.
  target_compile_options(${name}_test PRIVATE -O0)
  blendspace_warnings(${name}_test)
  if(arg_MPI)
    target_link_libraries(${name}_test PRIVATE test_mpi_main)
    foreach(ranks 1 2 3 4)
      add_test(NAME ${name}.ranks${ranks} COMMAND ${launcher} -n ${ranks} $<TARGET_FILE:${name}_test>)
      list(APPEND tests ${name}.ranks${ranks})
    endforeach()
    add_test(NAME ${name}.nodes COMMAND ${launcher} -n 5 env BLENDSPACE_RANKS_PER_NODE=2 $<TARGET_FILE:${name}_test>)
    list(APPEND tests ${name}.nodes)
  else()
    target_link_libraries(${name}_test PRIVATE test_support GTest::gtest_main)
    add_test(NAME ${name} COMMAND ${name}_test)
    set(tests ${name})
  endif()
  set_tests_properties(${tests} PROPERTIES LABELS unit TIMEOUT 600
                       ENVIRONMENT "${BLENDSPACE_TEST_ENVIRONMENT}")
endfunction()

blendspace_add_folders(${CMAKE_CURRENT_SOURCE_DIR}
                       NEED_MPI bench blend curation e2e indexing ingest kernels learning linalg methods parallel pipeline plugin svd update)
