# HTML pages, their charts, and the timeline of a trace.
vdc_library(reports PUBLIC vdc::traces)

# The reports' script becomes a string, so that a page needs no file beside the program.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/timeline.js)
file(READ src/timeline.js script)
file(CONFIGURE OUTPUT generated/timeline_script.inc CONTENT "R\"js(@script@)js\"" @ONLY)
set_property(SOURCE src/timeline.cpp APPEND PROPERTY
  INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}/generated)
