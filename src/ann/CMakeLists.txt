blendspace_module(ann USES model)
