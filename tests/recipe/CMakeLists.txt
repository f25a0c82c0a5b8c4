blendspace_test(recipe USES recipe)
