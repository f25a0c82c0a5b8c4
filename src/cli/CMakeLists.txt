blendspace_module(cli USES commands PRIVATE Boost::program_options)
# Nothing here is a hot loop, and this halves the time to compile it.
target_compile_options(blendspace_cli PRIVATE -O1)
