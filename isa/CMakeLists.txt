vdc_library(isa PUBLIC vdc::support)

# A model's fills are billions of values, and -O2 does not vectorise their loops.
set_source_files_properties(src/fill.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
