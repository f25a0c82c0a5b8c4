blendspace_module(indexing USES ann parallel PRIVATE faiss OpenMP::OpenMP_CXX)
