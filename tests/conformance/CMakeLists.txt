# One table of cases, and a test program for each executor that runs it. See docs/conformance.md.
file(GLOB cases CONFIGURE_DEPENDS cases/*.cpp)
add_library(vdc_conformance OBJECT ${cases} direct.cpp matrix.cpp suite.cpp)
target_link_libraries(vdc_conformance PUBLIC vdc_test_main vdc::isa)
target_include_directories(vdc_conformance PUBLIC .)
vdc_compile_options(vdc_conformance)
set_source_files_properties(${cases} suite.cpp table_test.cpp PROPERTIES COMPILE_OPTIONS -O0)

# The program conformance_<name>_tests from executors/<name>.cpp, if `library` is in the build.
function(vdc_conformance name library)
  if(TARGET ${library})
    add_executable(conformance_${name}_tests executors/${name}.cpp ${ARGN})
    target_link_libraries(conformance_${name}_tests PRIVATE vdc_conformance ${library})
    vdc_compile_options(conformance_${name}_tests)
    add_test(NAME conformance_${name} COMMAND conformance_${name}_tests)
    set_tests_properties(conformance_${name} PROPERTIES SKIP_RETURN_CODE 77)
  endif()
endfunction()

vdc_conformance(reference vdc::isa table_test.cpp)
vdc_conformance(sim vdc::sim)
vdc_conformance(gpu vdc::gpu)
