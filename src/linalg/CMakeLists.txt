find_package(Eigen3 REQUIRED NO_MODULE)
pkg_check_modules(LAPACKE REQUIRED IMPORTED_TARGET lapacke)
blendspace_module(linalg USES parallel
                  PUBLIC PkgConfig::SLEPC Eigen3::Eigen PkgConfig::OPENBLAS PkgConfig::LAPACKE)
