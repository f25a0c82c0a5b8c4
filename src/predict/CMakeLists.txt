find_package(tsl-robin-map REQUIRED)
blendspace_module(predict USES ann graph text PUBLIC tsl::robin_map)
