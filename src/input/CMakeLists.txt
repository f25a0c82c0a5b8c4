blendspace_module(input USES model recipe text
                  PRIVATE PkgConfig::ISAL PkgConfig::LZMA PkgConfig::ZSTD PkgConfig::SERD
                          BZip2::BZip2 ${CSV_LIBRARY} simdjson::simdjson
                          nlohmann_json::nlohmann_json)

if(RAPTOR_FOUND)
  target_link_libraries(blendspace_input PRIVATE PkgConfig::RAPTOR)
  target_compile_definitions(blendspace_input PRIVATE BLENDSPACE_HAS_RAPTOR)
endif()
