blendspace_module(evaluate USES input query)
