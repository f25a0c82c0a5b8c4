add_library(library SHARED build.cpp model.cpp)
add_library(blendspace::blendspace ALIAS library)
target_include_directories(library PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                          $<INSTALL_INTERFACE:include>)
target_link_libraries(library PRIVATE blendspace_pipeline blendspace_query)
target_compile_features(library INTERFACE cxx_std_17)
set_target_properties(library PROPERTIES OUTPUT_NAME blendspace EXPORT_NAME blendspace
                                         VERSION ${PROJECT_VERSION} SOVERSION 1)
blendspace_warnings(library)
