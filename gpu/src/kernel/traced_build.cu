// The build of the kernel that records events.
#include "kernel/kernel.cuh"

template const void* vdc::gpu::kernel_address<vdc::gpu::Build::traced>();
