find_package(Boost CONFIG REQUIRED)  # Boost.Graph, of which only the headers are used

vdc_library(compiler PUBLIC vdc::isa PRIVATE Boost::headers)
include(operators.cmake)
