blendspace_module(learned USES model)
