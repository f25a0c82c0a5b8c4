blendspace_module(exports USES query)
