blendspace_test(learning MPI USES learning)
