blendspace_test(model USES model)
