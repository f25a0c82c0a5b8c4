blendspace_module(pipeline USES evaluate ingest learning matrix methods store)
