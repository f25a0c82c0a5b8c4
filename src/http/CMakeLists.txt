blendspace_module(http USES commands PRIVATE $<TARGET_NAME_IF_EXISTS:PkgConfig::HTTPLIB>)
target_include_directories(blendspace_http SYSTEM PRIVATE ${HTTPLIB_FOLDER})
# Nothing here is a hot loop.
target_compile_options(blendspace_http PRIVATE -O1)
