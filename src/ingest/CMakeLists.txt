find_package(simdjson REQUIRED)
pkg_check_modules(SERD REQUIRED IMPORTED_TARGET serd-0)
blendspace_module(ingest USES input labels model recipe PRIVATE simdjson::simdjson PkgConfig::SERD)
