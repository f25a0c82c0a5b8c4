blendspace_module(predict USES graph)
