blendspace_test(exports USES exports)
