if(TARGET vdc::sim)
  vdc_tests(properties vdc::sim vdc::workloads)
endif()
