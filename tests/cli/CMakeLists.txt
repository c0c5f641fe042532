find_package(nlohmann_json 3 REQUIRED)

vdc_tests(cli vdc::support nlohmann_json::nlohmann_json)
add_dependencies(cli_tests vdc)
target_compile_definitions(cli_tests PRIVATE
  VDC_VERSION="${PROJECT_VERSION}"
  VDC_WITH_GPU=$<TARGET_EXISTS:vdc::gpu> VDC_WITH_SIM=$<TARGET_EXISTS:vdc::sim>)
