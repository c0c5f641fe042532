file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp src/*.cu)
if(sources)
  vdc_library(gpu PUBLIC vdc::isa PRIVATE CUDA::cudart_static)
endif()
