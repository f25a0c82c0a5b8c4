pkg_check_modules(INPUT REQUIRED IMPORTED_TARGET libisal liblzma libzstd serd-0)
find_package(BZip2 REQUIRED)
find_package(simdjson REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
blendspace_module(input USES model recipe text
                  PRIVATE PkgConfig::INPUT BZip2::BZip2 ${CSV_LIBRARY} simdjson::simdjson
                          nlohmann_json::nlohmann_json)

# conda-forge lacks Raptor. Without it, RDF/XML is refused with a way to convert it.
pkg_check_modules(RAPTOR IMPORTED_TARGET raptor2 libxml-2.0)
if(RAPTOR_FOUND)
  target_link_libraries(blendspace_input PRIVATE PkgConfig::RAPTOR)
  target_compile_definitions(blendspace_input PRIVATE BLENDSPACE_HAS_RAPTOR)
endif()
