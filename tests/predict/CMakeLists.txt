blendspace_test(predict USES query)
