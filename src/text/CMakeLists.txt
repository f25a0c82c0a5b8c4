find_package(ICU REQUIRED COMPONENTS uc)
find_library(STEMMER_LIBRARY stemmer REQUIRED)
blendspace_module(text USES core PRIVATE ICU::uc ${STEMMER_LIBRARY})
