blendspace_module(report USES query PRIVATE nlohmann_json::nlohmann_json)

# Each page becomes one string of the program, with the files that its comments name in their place.
file(GLOB parts RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/page page/*.css page/*.js)
foreach(name page explorer)
  file(READ page/${name}.html PAGE)
  foreach(part IN LISTS parts)
    file(READ page/${part} text)
    string(REPLACE "/* ${part} */" "${text}" PAGE "${PAGE}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${name}.html page/${part})
  endforeach()
  file(CONFIGURE OUTPUT ${name}.inc CONTENT "R\"page(@PAGE@)page\"\n" @ONLY)
endforeach()
target_include_directories(blendspace_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
