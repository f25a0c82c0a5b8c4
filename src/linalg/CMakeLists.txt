blendspace_module(linalg USES parallel
                  PUBLIC PkgConfig::SLEPC Eigen3::Eigen PkgConfig::OPENBLAS $<TARGET_NAME_IF_EXISTS:PkgConfig::LAPACKE>)
