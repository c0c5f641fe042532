if(NOT TARGET vdc::sim)
  return()
endif()

vdc_tests(calibration vdc::analysis)
target_include_directories(calibration_tests PRIVATE
  ${PROJECT_SOURCE_DIR}/analysis/calibration/src ${PROJECT_SOURCE_DIR}/analysis/jobs/src)

# Only a GPU can renew what is stale.
option(VDC_STRICT_VALIDATION "Fail tests for stale measurements and readings" OFF)
if(VDC_STRICT_VALIDATION)
  target_compile_definitions(calibration_tests PRIVATE VDC_STRICT_VALIDATION)
else()
  set(leniency --allow-stale)
endif()

# The whole suite is `vdc validate`.
if(NOT VDC_SANITIZE)
  add_test(NAME validation COMMAND vdc validate --quick ${leniency})
endif()
