vdc_tests(analysis vdc::analysis)
target_include_directories(analysis_tests PRIVATE
  ${PROJECT_SOURCE_DIR}/analysis/src ${PROJECT_SOURCE_DIR}/gpu/include)
