// A function of the runtime that has no wrapper here reaches the real one, which finds no driver.
#include "stand_in_cuda.hpp"

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <cstdlib>
#include <cstring>
#include <string_view>
#include <utility>

namespace {

thread_local int current = 0;  // as in CUDA, where a new thread starts on device 0
std::set<int> used;

template <class Status = cudaError_t>
Status use_device() {
  used.insert(current);
  return {};  // success
}

}  // namespace

std::set<int> vdc::test::take_used_devices() { return std::exchange(used, {}); }

extern "C" {

cudaError_t __wrap_cudaSetDevice(int device) {
  current = device;
  return cudaSuccess;
}

cudaError_t __wrap_cudaGetDevice(int* device) {
  *device = current;
  return cudaSuccess;
}

cudaError_t __wrap_cudaGetDeviceProperties(cudaDeviceProp* properties, int /*device*/) {
  properties->major = 9;
  properties->multiProcessorCount = 132;
  properties->sharedMemPerBlockOptin = std::size_t{227} << 10U;
  properties->totalGlobalMem = std::size_t{80} << 30U;
  return cudaSuccess;
}

// Its name in CUDA 12.
cudaError_t __wrap_cudaGetDeviceProperties_v2(cudaDeviceProp* properties, int device) {
  return __wrap_cudaGetDeviceProperties(properties, device);
}

cudaError_t __wrap_cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int /*device*/) {
  *value = attribute == cudaDevAttrReservedSharedMemoryPerBlock ? 1024 : 1;
  return cudaSuccess;
}

cudaError_t __wrap_cudaDriverGetVersion(int* version) {
  *version = CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t __wrap_cudaMalloc(void** pointer, std::size_t bytes) {
  *pointer = std::malloc(bytes);
  return use_device();
}

cudaError_t __wrap_cudaFree(void* pointer) {
  std::free(pointer);
  return cudaSuccess;
}

cudaError_t __wrap_cudaMemset(void* to, int value, std::size_t bytes) {
  std::memset(to, value, bytes);
  return use_device();
}

cudaError_t __wrap_cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind) {
  std::memcpy(to, from, bytes);
  return use_device();
}

cudaError_t __wrap_cudaEventElapsedTime(float* milliseconds, cudaEvent_t, cudaEvent_t) {
  *milliseconds = 1;
  return cudaSuccess;
}

cudaError_t __wrap_cudaDeviceSynchronize() { return use_device(); }
cudaError_t __wrap_cudaEventCreate(cudaEvent_t*) { return use_device(); }
cudaError_t __wrap_cudaEventRecord(cudaEvent_t, cudaStream_t) { return use_device(); }
cudaError_t __wrap_cudaEventSynchronize(cudaEvent_t) { return cudaSuccess; }

// The driver is opened by its name, and its functions are then found in this program.
void* __real_dlopen(const char* name, int flags);
void* __wrap_dlopen(const char* name, int flags) {
  const bool is_driver = name != nullptr && std::string_view(name) == "libcuda.so.1";
  return __real_dlopen(is_driver ? nullptr : name, flags);
}

CUresult cuDevicePrimaryCtxGetState(CUdevice, unsigned*, int* active) {
  *active = 1;
  return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule*, const void*) { return use_device<CUresult>(); }
CUresult cuModuleGetFunction(CUfunction*, CUmodule, const char*) { return CUDA_SUCCESS; }
CUresult cuFuncSetAttribute(CUfunction, CUfunction_attribute, int) { return CUDA_SUCCESS; }
CUresult cuLaunchCooperativeKernel(CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned,
                                   unsigned, unsigned, CUstream, void**) {
  return use_device<CUresult>();
}

}  // extern "C"
