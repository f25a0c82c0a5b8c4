pkg_check_modules(LAPACKE REQUIRED IMPORTED_TARGET lapacke)
blendspace_module(query USES model text PUBLIC PkgConfig::OPENBLAS PRIVATE PkgConfig::LAPACKE)
