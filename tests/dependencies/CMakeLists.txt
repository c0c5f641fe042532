if(TARGET vdc::sim AND NOT VDC_SANITIZE)
  add_test(NAME dependencies COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${PROJECT_SOURCE_DIR})
  set_tests_properties(dependencies PROPERTIES ENVIRONMENT
    "CMAKE=${CMAKE_COMMAND};CXX=${CMAKE_CXX_COMPILER}")
endif()
