blendspace_module(methods USES factor matrix recipe)
