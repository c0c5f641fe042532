find_package(nlohmann_json 3 REQUIRED)

# In dependency order. A library sees the headers of only those that it links.
add_library(vdc_analysis INTERFACE)
add_library(vdc::analysis ALIAS vdc_analysis)
foreach(library base jobs traces reports launches calibration exploration)
  add_subdirectory(${library})
  target_link_libraries(vdc_analysis INTERFACE vdc::${library})
  if(VDC_SANITIZE)
    target_compile_options(vdc_${library} PRIVATE -O0)  # optimising takes longer than the tests do
  endif()
endforeach()
