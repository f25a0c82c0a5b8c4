add_executable(generate generate.cpp)
target_link_libraries(generate PRIVATE blendspace_core)
blendspace_warnings(generate)

add_executable(machine_rates machine_rates.cpp)
target_link_libraries(machine_rates PRIVATE blendspace_linalg)
blendspace_warnings(machine_rates)

add_executable(evidence evidence.cpp)
target_link_libraries(evidence PRIVATE blendspace_evaluate)
blendspace_warnings(evidence)

add_executable(twin_search twin_search.cpp)
target_link_libraries(twin_search PRIVATE blendspace_svd)
blendspace_warnings(twin_search)
