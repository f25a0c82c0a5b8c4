add_executable(program main.cpp)
target_link_libraries(program PRIVATE blendspace_cli blendspace_http)
set_target_properties(program PROPERTIES OUTPUT_NAME blendspace
                                         RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
blendspace_warnings(program)
