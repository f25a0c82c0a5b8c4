blendspace_module(factor USES linalg recipe model)
