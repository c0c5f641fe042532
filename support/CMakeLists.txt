find_package(fmt REQUIRED)

vdc_library(support PUBLIC fmt::fmt)
