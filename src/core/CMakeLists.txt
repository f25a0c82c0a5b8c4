blendspace_module(core PUBLIC fmt::fmt PkgConfig::XXHASH Threads::Threads)
# From fmt 12, its light header lacks fmt::format without this.
target_compile_definitions(blendspace_core PUBLIC $<$<VERSION_GREATER_EQUAL:${fmt_VERSION},12>:FMT_DEPRECATED_HEAVY_CORE>)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS VERSION="${PROJECT_VERSION}")
