blendspace_module(blend USES graph svd text PRIVATE tsl::robin_map PkgConfig::VQSORT PkgConfig::HWY)
