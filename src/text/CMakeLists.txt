blendspace_module(text USES core PRIVATE ICU::uc ${STEMMER_LIBRARY})
