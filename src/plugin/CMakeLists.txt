add_library(svdblock MODULE register.cpp)
target_link_libraries(svdblock PRIVATE blendspace_svd)
# MPI keeps callbacks into the library until after PETSc has closed it.
target_link_options(svdblock PRIVATE LINKER:-z,nodelete LINKER:--exclude-libs,ALL LINKER:--as-needed)
set_target_properties(svdblock PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
blendspace_warnings(svdblock)
