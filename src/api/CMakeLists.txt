if(BLENDSPACE_ASKING_ONLY)
  set(building WITHOUT building)
else()
  set(building USES curation update)
endif()
blendspace_module(api USES evaluate exports report ${building} PRIVATE nlohmann_json::nlohmann_json)
# Nothing here is a hot loop.
target_compile_options(blendspace_api PRIVATE -O1)

# The program links the same code statically, so that it is one file.
add_library(library SHARED $<TARGET_OBJECTS:blendspace_api>)
add_library(blendspace::blendspace ALIAS library)
target_include_directories(library PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                          $<INSTALL_INTERFACE:include>)
target_link_libraries(library PRIVATE blendspace_api)
target_compile_features(library INTERFACE cxx_std_17)
set_target_properties(library PROPERTIES OUTPUT_NAME blendspace EXPORT_NAME blendspace
                                         VERSION ${PROJECT_VERSION} SOVERSION 1)
