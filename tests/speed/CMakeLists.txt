# A benchmark, not a test: `cmake --build build --target sim_speed && build/bin/sim_speed`.
if(NOT TARGET vdc::sim)
  return()
endif()

add_executable(sim_speed sim_speed.cpp)
target_link_libraries(sim_speed PRIVATE vdc::sim vdc::workloads ${VDC_SYSTEMC})
target_include_directories(sim_speed PRIVATE ${PROJECT_SOURCE_DIR}/sim/src)
vdc_compile_options(sim_speed)
