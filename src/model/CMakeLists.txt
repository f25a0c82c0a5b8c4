blendspace_module(model USES core recipe PUBLIC ${BLENDSPACE_HDF5}
                  PRIVATE nlohmann_json::nlohmann_json PkgConfig::ZSTD)
