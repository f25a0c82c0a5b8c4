blendspace_module(model USES core recipe PUBLIC HDF5::HDF5 MPI::MPI_CXX
                  PRIVATE nlohmann_json::nlohmann_json)
