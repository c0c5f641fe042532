find_package(nlohmann_json 3 REQUIRED)

vdc_tests(analysis vdc::analysis nlohmann_json::nlohmann_json)
target_include_directories(analysis_tests PRIVATE
  ${PROJECT_SOURCE_DIR}/analysis/jobs/src ${PROJECT_SOURCE_DIR}/analysis/launches/src
  ${PROJECT_SOURCE_DIR}/analysis/reports/src ${PROJECT_SOURCE_DIR}/analysis/traces/src)

find_package(Python3 3.10 COMPONENTS Interpreter)
if(Python3_FOUND)
  add_test(NAME baselines
    COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/baselines_test.py)
  set_tests_properties(baselines PROPERTIES
    ENVIRONMENT "PYTHONPATH=${PROJECT_SOURCE_DIR};VDC=$<TARGET_FILE:vdc>")

  if(NOT VDC_SANITIZE)
    add_test(NAME baselines_torch WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
      COMMAND ${PROJECT_SOURCE_DIR}/tests/transformers/run unittest tests/analysis/torch_steps_test.py)
    set_tests_properties(baselines_torch PROPERTIES SKIP_RETURN_CODE 77)
  endif()

  if(TARGET vdc::sim AND NOT VDC_SANITIZE)
    add_test(NAME measure COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/measure_test.py)
    set_tests_properties(measure PROPERTIES
      ENVIRONMENT "PYTHONPATH=${PROJECT_SOURCE_DIR};VDC=$<TARGET_FILE:vdc>")
  endif()

  if(TARGET vdc::sim)
    add_test(NAME report COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/report_test.py)
    set_tests_properties(report PROPERTIES ENVIRONMENT VDC=$<TARGET_FILE:vdc> SKIP_RETURN_CODE 77)
  endif()
endif()
