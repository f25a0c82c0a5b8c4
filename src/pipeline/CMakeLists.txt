blendspace_module(pipeline USES ingest matrix methods store)
