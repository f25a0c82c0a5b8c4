pkg_check_modules(LAPACKE REQUIRED IMPORTED_TARGET lapacke)
find_package(tsl-robin-map REQUIRED)
blendspace_module(query USES learned model text PUBLIC tsl::robin_map PkgConfig::OPENBLAS PRIVATE PkgConfig::LAPACKE)
