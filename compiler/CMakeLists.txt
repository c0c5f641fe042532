vdc_library(compiler PUBLIC vdc::isa)
