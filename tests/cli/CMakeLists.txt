blendspace_test(cli USES cli)
