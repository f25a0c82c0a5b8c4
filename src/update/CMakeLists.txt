blendspace_module(update USES pipeline)
