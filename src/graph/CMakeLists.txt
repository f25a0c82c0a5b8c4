blendspace_module(graph USES model)
