blendspace_test(text USES text)
