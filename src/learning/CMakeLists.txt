blendspace_module(learning USES indexing query store text PRIVATE tsl::robin_map Eigen3::Eigen)
