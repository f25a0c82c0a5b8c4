pkg_check_modules(INPUT REQUIRED IMPORTED_TARGET libisal liblzma libzstd serd-0)
find_package(BZip2 REQUIRED)
find_package(simdjson REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
blendspace_module(input USES model recipe text
                  PRIVATE PkgConfig::INPUT BZip2::BZip2 ${CSV_LIBRARY} simdjson::simdjson)
