# Two GPUs that are stand-ins, so this needs none. The linker diverts each function that has a wrapper.
vdc_tests(gpu_devices vdc::gpu CUDA::cudart_static)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS stand_in_cuda.cpp)
file(READ stand_in_cuda.cpp source)
string(REGEX MATCHALL "__wrap_[A-Za-z0-9_]+" wrapped "${source}")
list(TRANSFORM wrapped REPLACE "^__wrap_" "LINKER:--wrap=")
target_link_options(gpu_devices_tests PRIVATE ${wrapped})
set_target_properties(gpu_devices_tests PROPERTIES ENABLE_EXPORTS ON)  # for the driver's functions
