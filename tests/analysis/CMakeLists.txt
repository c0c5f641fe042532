find_package(nlohmann_json 3 REQUIRED)

vdc_tests(analysis vdc::analysis nlohmann_json::nlohmann_json)
target_include_directories(analysis_tests PRIVATE
  ${PROJECT_SOURCE_DIR}/analysis/src ${PROJECT_SOURCE_DIR}/gpu/include)
