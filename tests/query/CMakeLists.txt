blendspace_test(query USES api)
