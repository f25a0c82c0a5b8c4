pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
blendspace_module(core PUBLIC fmt::fmt PkgConfig::XXHASH Threads::Threads)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS VERSION="${PROJECT_VERSION}")
