# tests/arm.sh builds these for Arm too, so they use nothing but the standard library.
blendspace_test(kernels USES svd)
foreach(kernels avx2 portable)
  add_test(NAME kernels.${kernels} COMMAND kernels_test)
  set_tests_properties(kernels.${kernels} PROPERTIES LABELS unit ENVIRONMENT BLENDSPACE_KERNELS=${kernels})
endforeach()
