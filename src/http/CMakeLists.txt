# Debian has it as a library. Elsewhere it may be one header.
pkg_check_modules(HTTPLIB IMPORTED_TARGET cpp-httplib)
if(NOT HTTPLIB_FOUND)
  find_path(HTTPLIB_FOLDER httplib.h REQUIRED)
endif()
blendspace_module(http USES commands PRIVATE $<TARGET_NAME_IF_EXISTS:PkgConfig::HTTPLIB>)
target_include_directories(blendspace_http SYSTEM PRIVATE ${HTTPLIB_FOLDER})
# Nothing here is a hot loop.
target_compile_options(blendspace_http PRIVATE -O1)
