find_package(CLI11 REQUIRED)
find_package(nlohmann_json 3 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
add_executable(vdc ${sources})
target_link_libraries(vdc PRIVATE vdc::analysis CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(vdc PRIVATE VDC_VERSION="${PROJECT_VERSION}")
target_compile_options(vdc PRIVATE -O0)  # it only parses and prints, with slow-to-optimise headers
vdc_compile_options(vdc)

install(TARGETS vdc)
