blendspace_module(report USES query PRIVATE nlohmann_json::nlohmann_json)

# The page's files become one string of the program.
file(READ page/page.html PAGE)
foreach(part page.css charts.js map.js model.js sweep.js)
  file(READ page/${part} text)
  string(REPLACE "/* ${part} */" "${text}" PAGE "${PAGE}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/page.html page/${part})
endforeach()
file(CONFIGURE OUTPUT page.inc CONTENT "R\"page(@PAGE@)page\"\n" @ONLY)
target_include_directories(blendspace_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
