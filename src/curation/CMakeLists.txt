find_package(Eigen3 REQUIRED NO_MODULE)
blendspace_module(curation USES pipeline PRIVATE Eigen3::Eigen)
