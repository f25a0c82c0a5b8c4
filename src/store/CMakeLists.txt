blendspace_module(store USES parallel model)
