blendspace_module(svd USES linalg)
