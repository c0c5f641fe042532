# What the GPU back end does on the host, which needs no GPU: building kernels, and reading traces.
vdc_tests(gpu_host vdc::gpu vdc::workloads)
target_include_directories(gpu_host_tests PRIVATE ${PROJECT_SOURCE_DIR}/gpu/src)
