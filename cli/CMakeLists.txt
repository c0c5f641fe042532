find_package(CLI11 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
add_executable(vdc ${sources})
target_include_directories(vdc PRIVATE src)
target_link_libraries(vdc PRIVATE vdc::analysis CLI11::CLI11)
target_compile_options(vdc PRIVATE -O0)  # it only parses and prints, with slow-to-optimise headers
vdc_compile_options(vdc)
