blendspace_test(http USES http)
