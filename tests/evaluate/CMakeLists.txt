blendspace_test(evaluate USES evaluate)
