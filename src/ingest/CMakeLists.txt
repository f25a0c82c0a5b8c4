blendspace_module(ingest USES input model parallel recipe)
