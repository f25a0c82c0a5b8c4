blendspace_module(evaluate USES query ingest)
