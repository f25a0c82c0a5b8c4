find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(faiss REQUIRED)
blendspace_module(indexing USES ann parallel PRIVATE faiss OpenMP::OpenMP_CXX)
