# Finds a CUDA Toolkit for the GPU back end. Sets VDC_HAVE_CUDA and, if it is on, enables CUDA.
set(VDC_HAVE_CUDA OFF)
set(VDC_OLDEST_CUDA 12.4)
if(NOT VDC_GPU)
  return()
endif()

find_program(VDC_NVCC NAMES ${CMAKE_CUDA_COMPILER} $ENV{CUDACXX} nvcc
  HINTS ${CUDAToolkit_ROOT} ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin)
if(NOT VDC_NVCC)
  message(STATUS "No CUDA Toolkit: building without the GPU back end")
  return()
endif()

execute_process(COMMAND ${VDC_NVCC} --version OUTPUT_VARIABLE nvcc_banner)
string(REGEX MATCH "release ([0-9.]+)" nvcc_release "${nvcc_banner}")
if(NOT nvcc_release OR CMAKE_MATCH_1 VERSION_LESS VDC_OLDEST_CUDA)
  message(STATUS "${VDC_NVCC} is older than CUDA ${VDC_OLDEST_CUDA}: "
    "building without the GPU back end")
  return()
endif()

# CMake 3.25 knows neither C++20 for CUDA nor sm_90a, so both are plain flags. With no default
# standard for the language, CMake adds no -std of its own.
set(CMAKE_CUDA_COMPILER ${VDC_NVCC})
set(CMAKE_CUDA_ARCHITECTURES OFF)
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
enable_language(CUDA)
set(CMAKE_CUDA_STANDARD_DEFAULT "")
set(CMAKE_CUDA_FLAGS_RELEASE "-O2")
set(VDC_CUDA_OPTIONS
  -std=c++20 -gencode=arch=compute_90a,code=sm_90a --expt-relaxed-constexpr -lineinfo
  --Werror=all-warnings -Xcompiler=-Wall,-Wextra,-Werror,-ffp-contract=off)
if(NOT VDC_WERROR)
  list(REMOVE_ITEM VDC_CUDA_OPTIONS --Werror=all-warnings)
  string(REPLACE ",-Werror" "" VDC_CUDA_OPTIONS "${VDC_CUDA_OPTIONS}")
endif()

find_package(CUDAToolkit REQUIRED)
set(VDC_HAVE_CUDA ON)
