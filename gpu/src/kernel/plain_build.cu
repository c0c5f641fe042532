// The build of the kernel that is timed.
#include "kernel/kernel.cuh"

template const void* vdc::gpu::kernel_address<vdc::gpu::Build::plain>();
