blendspace_module(recipe USES core PRIVATE tomlplusplus::tomlplusplus)
