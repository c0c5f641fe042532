vdc_library(gpu PUBLIC vdc::isa PRIVATE CUDA::cudart_static ${CMAKE_DL_LIBS})

string(REPLACE "." ";" oldest ${VDC_OLDEST_CUDA})
list(POP_FRONT oldest major minor)
set_property(SOURCE src/nvrtc.cpp PROPERTY COMPILE_DEFINITIONS VDC_OLDEST_CUDA_MAJOR=${major}
  VDC_OLDEST_CUDA_MINOR=${minor} VDC_TOOLKIT_LIBRARIES="${CUDAToolkit_LIBRARY_DIR}")

# The kernel is compiled for each program, so the library holds its source: a row for each file.
set(rows "")
function(vdc_embed_source root pattern)
  file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE ${root} ${root}/${pattern})
  foreach(name ${names})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${root}/${name})
    file(READ ${root}/${name} text)
    string(APPEND rows "{\"${name}\", R\"source(${text})source\"},\n")
  endforeach()
  set(rows "${rows}" PARENT_SCOPE)
endfunction()
vdc_embed_source(${CMAKE_CURRENT_SOURCE_DIR}/src kernel/*)
vdc_embed_source(${CMAKE_CURRENT_SOURCE_DIR}/include vdc/gpu/build.hpp)
vdc_embed_source(${PROJECT_SOURCE_DIR}/isa/include *.hpp)
file(CONFIGURE OUTPUT generated/embedded_files.inc CONTENT "@rows@" @ONLY)
set_property(SOURCE src/kernel_source.cpp PROPERTY
  INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}/generated)
