blendspace_module(labels USES parallel)
