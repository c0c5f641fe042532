vdc_tests(gpu vdc::gpu vdc::generation CUDA::cudart_static $<TARGET_NAME_IF_EXISTS:vdc::sim>)
target_compile_definitions(gpu_tests PRIVATE VDC_WITH_SIM=$<TARGET_EXISTS:vdc::sim>)

add_subdirectory(devices)
add_subdirectory(host)
