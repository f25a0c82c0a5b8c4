find_package(tomlplusplus REQUIRED)
blendspace_module(recipe USES core PRIVATE tomlplusplus::tomlplusplus)
