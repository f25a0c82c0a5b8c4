pkg_check_modules(INPUT REQUIRED IMPORTED_TARGET libisal libarchive)
find_library(CSV_LIBRARY csv REQUIRED)
blendspace_module(input USES text PRIVATE PkgConfig::INPUT ${CSV_LIBRARY})
