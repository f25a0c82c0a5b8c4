blendspace_module(pipeline USES blend evaluate ingest learning methods store)
