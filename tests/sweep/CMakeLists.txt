if(NOT TARGET vdc::sim)
  return()
endif()

vdc_tests(sweep vdc::analysis)
add_dependencies(sweep_tests vdc)
target_include_directories(sweep_tests PRIVATE ${PROJECT_SOURCE_DIR}/analysis/exploration/src)

find_package(Python3 3.10 COMPONENTS Interpreter)
if(Python3_FOUND)
  add_test(NAME slurm COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/slurm_test.py)
  set_tests_properties(slurm PROPERTIES ENVIRONMENT "VDC=$<TARGET_FILE:vdc>" SKIP_RETURN_CODE 77)
endif()
