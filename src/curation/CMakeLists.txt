blendspace_module(curation USES pipeline PRIVATE Eigen3::Eigen)
