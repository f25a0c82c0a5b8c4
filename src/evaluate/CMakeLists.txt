blendspace_module(evaluate USES input query PRIVATE nlohmann_json::nlohmann_json)
