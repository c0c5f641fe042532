# What users stored and wrote with each release. The test `install` builds their C++ programs.
vdc_tests(release vdc::analysis)

file(GLOB programs CONFIGURE_DEPENDS */cpp/*.cpp)
add_library(release_programs OBJECT EXCLUDE_FROM_ALL ${programs})  # so that clang-tidy sees them
target_link_libraries(release_programs PRIVATE vdc::analysis)

if(VDC_SANITIZE OR NOT TARGET vdc::sim)
  return()
endif()
if(TARGET _core)
  add_test(NAME release_python WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMAND ${VDC_PYTHON_VENV}/bin/python -m pytest --import-mode=importlib)
else()
  add_test(NAME release_python COMMAND sh -c "echo 'Skipped: needs make python'; exit 77")
endif()
set_tests_properties(release_python PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT
  "VDC=$<TARGET_FILE:vdc>;PYTHONPATH=${PROJECT_BINARY_DIR}/python:${CMAKE_CURRENT_SOURCE_DIR}")
