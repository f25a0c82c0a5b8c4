blendspace_module(api USES evaluate exports report PRIVATE nlohmann_json::nlohmann_json)
# Nothing here is a hot loop.
target_compile_options(blendspace_api PRIVATE -O1)

# The functions of blendspace/mpi.hpp lie beside their commands.
# The program links the same code statically, so that it is one file.
add_library(library SHARED $<TARGET_OBJECTS:blendspace_api> $<TARGET_OBJECTS:blendspace_commands>)
add_library(blendspace::blendspace ALIAS library)
target_include_directories(library PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                          $<INSTALL_INTERFACE:include>)
target_link_libraries(library PRIVATE blendspace_commands)
target_compile_features(library INTERFACE cxx_std_17)
set_target_properties(library PROPERTIES OUTPUT_NAME blendspace EXPORT_NAME blendspace
                                         VERSION ${PROJECT_VERSION} SOVERSION 1)
