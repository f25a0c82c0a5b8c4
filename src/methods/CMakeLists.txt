blendspace_module(methods USES blend input recipe svd)
