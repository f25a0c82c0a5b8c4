find_package(tsl-robin-map REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
blendspace_module(learning USES indexing query store text PRIVATE tsl::robin_map Eigen3::Eigen)
