cmake_minimum_required(VERSION 3.22)
project(vdc VERSION 0.1.0 LANGUAGES CXX)

include(cmake/Toolchain.cmake)
include(cmake/Targets.cmake)

# In dependency order. A folder may use only those that it links.
foreach(folder support isa compiler workloads sim gpu analysis cli)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()

if(VDC_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
