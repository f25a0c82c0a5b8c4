# Debian's Python packages belong to its own interpreter, whatever comes first on the path.
find_program(TEST_PYTHON python3 HINTS /usr/bin REQUIRED)
# A program that links a sanitized library must be built with the same flags.
list(JOIN launcher " " mpirun)
set(environment ${BLENDSPACE_TEST_ENVIRONMENT} BLENDSPACE_BUILD=${PROJECT_BINARY_DIR}
                "BLENDSPACE_MPIRUN=${mpirun}" "CXXFLAGS=${CMAKE_CXX_FLAGS}")
file(GLOB files CONFIGURE_DEPENDS test_*.py)
foreach(file IN LISTS files)
  get_filename_component(name ${file} NAME_WE)
  string(REPLACE "test_" "e2e." name ${name})
  add_test(NAME ${name} COMMAND ${TEST_PYTHON} -B -m pytest -q -rs -p no:cacheprovider ${file})
  set_tests_properties(${name} PROPERTIES TIMEOUT 1500 SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in"
                                          ENVIRONMENT "${environment}")
endforeach()
