find_package(Eigen3 REQUIRED NO_MODULE)
blendspace_module(curation USES parallel query PRIVATE Eigen3::Eigen)
