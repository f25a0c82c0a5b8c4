blendspace_module(predict USES ann graph text PUBLIC tsl::robin_map)
