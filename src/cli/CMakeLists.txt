find_package(Boost REQUIRED COMPONENTS program_options)
blendspace_module(cli USES core parallel recipe model
                  PRIVATE Boost::program_options nlohmann_json::nlohmann_json)
foreach(module input text query evaluate export pipeline report)
  if(EXISTS ${PROJECT_SOURCE_DIR}/src/${module}/CMakeLists.txt)
    target_link_libraries(blendspace_cli PUBLIC blendspace_${module})
  endif()
endforeach()

add_executable(program main.cpp)
target_link_libraries(program PRIVATE blendspace_cli)
set_target_properties(program PROPERTIES OUTPUT_NAME blendspace
                                         RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
blendspace_warnings(program)
