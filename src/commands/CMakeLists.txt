if(BLENDSPACE_ASKING_ONLY)
  set(building WITHOUT building)
else()
  set(building USES curation pipeline update)
endif()
blendspace_module(commands USES api ${building} PUBLIC nlohmann_json::nlohmann_json)
target_compile_definitions(blendspace_commands PUBLIC BLENDSPACE_CAN_BUILD=$<NOT:$<BOOL:${BLENDSPACE_ASKING_ONLY}>>)
# Nothing here is a hot loop, and this halves the time to compile it.
target_compile_options(blendspace_commands PRIVATE -O1)
