vdc_library(isa PUBLIC vdc::support)
