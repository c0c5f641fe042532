# A project that uses each name of the installed package that the manual of 0.1.0 shows.
cmake_minimum_required(VERSION 3.22)
project(names LANGUAGES CXX)

find_package(vdc REQUIRED)
if(NOT vdc_WITH_SIM OR NOT DEFINED vdc_WITH_GPU)
  message(FATAL_ERROR "The package does not say which back ends it has")
endif()

add_executable(names names.cpp)
target_link_libraries(names PRIVATE vdc::analysis vdc::support vdc::isa vdc::compiler
  vdc::workloads vdc::generation vdc::machine vdc::sim)
if(vdc_WITH_GPU)
  target_link_libraries(names PRIVATE vdc::gpu)
endif()

enable_testing()
add_test(NAME names COMMAND names ${PROJECT_SOURCE_DIR}/..)
add_test(NAME program COMMAND vdc::program list)
