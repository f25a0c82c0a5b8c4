blendspace_test(curation MPI USES curation)
