# What the GPU back end does on the host, which needs no GPU: building kernels, and reading traces.
vdc_tests(gpu_host vdc::gpu vdc::workloads)
target_include_directories(gpu_host_tests PRIVATE ${PROJECT_SOURCE_DIR}/gpu/src)

# `make python` installs the oldest NVRTC that vdc takes.
file(GLOB oldest ${VDC_PYTHON_VENV}/lib/*/site-packages/nvidia/cuda_nvrtc/lib/libnvrtc.so.12)
if(oldest)
  add_test(NAME oldest_nvrtc COMMAND gpu_host_tests "--test-case=every compute opcode*")
  set_tests_properties(oldest_nvrtc PROPERTIES ENVIRONMENT VDC_NVRTC=${oldest})
endif()
