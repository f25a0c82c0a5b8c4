blendspace_test(input USES input)
