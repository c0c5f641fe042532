# The host's side of a trace, which needs no GPU.
vdc_tests(gpu_replay vdc::gpu)
target_include_directories(gpu_replay_tests PRIVATE ${PROJECT_SOURCE_DIR}/gpu/src)
