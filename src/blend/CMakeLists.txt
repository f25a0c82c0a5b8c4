find_package(tsl-robin-map REQUIRED)
pkg_check_modules(VQSORT REQUIRED IMPORTED_TARGET libhwy-contrib libhwy)
blendspace_module(blend USES graph svd text PRIVATE tsl::robin_map PkgConfig::VQSORT)
