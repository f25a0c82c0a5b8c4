add_executable(program main.cpp loading.cpp)
target_compile_definitions(program PRIVATE BLAS_MAPS_AT_LOAD=$<VERSION_GREATER_EQUAL:${OPENBLAS_VERSION},0.3.27>)
target_link_libraries(program PRIVATE blendspace_cli blendspace_http)
set_target_properties(program PROPERTIES OUTPUT_NAME blendspace
                                         RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
blendspace_warnings(program)
