blendspace_test(report USES report)
