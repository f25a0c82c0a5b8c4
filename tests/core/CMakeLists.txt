blendspace_test(core USES core)
