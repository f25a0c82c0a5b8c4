find_package(Boost REQUIRED COMPONENTS program_options)
if(BLENDSPACE_ASKING_ONLY)
  set(unused building)
else()
  set(unused without_mpi)
endif()
blendspace_module(cli USES api http WITHOUT ${unused}
                  PRIVATE Boost::program_options nlohmann_json::nlohmann_json)
file(GLOB_RECURSE commands CONFIGURE_DEPENDS ../commands/*.cpp)
list(FILTER commands EXCLUDE REGEX /${unused}/)
target_sources(blendspace_cli PRIVATE ${commands})
# Nothing here is a hot loop, and this halves the time to compile it.
target_compile_options(blendspace_cli PRIVATE -O1)

add_executable(program main.cpp)
target_link_libraries(program PRIVATE blendspace_cli)
set_target_properties(program PROPERTIES OUTPUT_NAME blendspace
                                         RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
blendspace_warnings(program)
