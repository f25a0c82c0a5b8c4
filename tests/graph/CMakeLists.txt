blendspace_test(graph USES graph)
