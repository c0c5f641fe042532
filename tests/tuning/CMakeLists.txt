if(NOT TARGET vdc::sim)
  return()
endif()

vdc_tests(tuning vdc::analysis)
target_include_directories(tuning_tests PRIVATE ${PROJECT_SOURCE_DIR}/analysis/exploration/src)
