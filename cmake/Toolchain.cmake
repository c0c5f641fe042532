# Build options, the language standard, and the compiler cache.
option(VDC_SIM "Build the SystemC simulator" ON)
option(VDC_GPU "Build the GPU back end, if there is a CUDA Toolkit" ON)
option(VDC_TESTS "Build the tests" ON)
option(VDC_WERROR "Treat warnings as errors" ON)
option(VDC_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(VDC_FUZZ "Build the libFuzzer programs; needs clang" OFF)
set(VDC_PYTHON_VENV ${PROJECT_SOURCE_DIR}/build/python-venv)  # from `make python`

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# libstdc++ uses its own deprecated functions, and older clangs lack some warnings that we turn off.
add_compile_options(
  "$<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-deprecated-declarations;-Wno-unknown-warning-option>")

if(VDC_SANITIZE)
  # Instrumented code makes g++ warn of faults that are not there; the plain build keeps these on.
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -g1 -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS")
  # g++ leaves out of `undefined` the check of a NaN or a huge number that becomes an integer.
  add_compile_options(-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
    "$<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized;-Wno-array-bounds;-Wno-restrict>")
  add_link_options(-fsanitize=address,undefined)
endif()

if(VDC_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

find_program(VDC_CCACHE ccache)
if(VDC_CCACHE)
  # With paths relative to the checkout, one cache serves every clone.
  set(CMAKE_CXX_COMPILER_LAUNCHER
    env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1 ${VDC_CCACHE})
  set(CMAKE_CUDA_COMPILER_LAUNCHER ${CMAKE_CXX_COMPILER_LAUNCHER})
endif()
