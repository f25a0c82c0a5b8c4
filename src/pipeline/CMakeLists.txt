blendspace_module(pipeline USES evaluate ingest matrix methods store)
