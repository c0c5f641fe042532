vdc_tests(generation vdc::generation)
target_include_directories(generation_tests PRIVATE ${PROJECT_SOURCE_DIR}/generation/src)
