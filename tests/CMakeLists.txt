find_package(doctest REQUIRED)

add_library(vdc_test_main STATIC checkout.cpp main.cpp)
target_link_libraries(vdc_test_main PUBLIC doctest::doctest)
target_include_directories(vdc_test_main PUBLIC .)
target_compile_options(vdc_test_main PRIVATE -O0)
target_compile_options(vdc_test_main PUBLIC
  $<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-c2y-extensions>)  # for doctest's __COUNTER__
target_compile_definitions(vdc_test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
set_property(SOURCE checkout.cpp PROPERTY COMPILE_DEFINITIONS
  VDC_SOURCE_DIR="${PROJECT_SOURCE_DIR}" VDC_PROGRAM="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/vdc")

file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH folder)
  # The tests of a folder that is left out of the build are left out with it.
  if(TARGET vdc_${folder} OR NOT folder MATCHES "^(sim|gpu)$")
    add_subdirectory(${folder})
  endif()
endforeach()
