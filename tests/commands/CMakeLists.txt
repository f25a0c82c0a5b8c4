blendspace_test(commands USES commands)
