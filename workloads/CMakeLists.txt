vdc_library(workloads PUBLIC vdc::compiler)
