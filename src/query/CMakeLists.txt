blendspace_module(query USES input predict text PUBLIC tsl::robin_map PkgConfig::OPENBLAS PRIVATE $<TARGET_NAME_IF_EXISTS:PkgConfig::LAPACKE>)
