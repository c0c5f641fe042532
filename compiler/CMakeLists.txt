find_package(Boost CONFIG REQUIRED)  # Boost.Graph, of which only the headers are used

vdc_library(compiler PUBLIC vdc::isa PRIVATE Boost::headers)
include(operators.cmake)

# A check's tolerances allow for either rounding, and this halves the time of its products.
set_property(SOURCE src/direct/matrix_product.cpp PROPERTY COMPILE_OPTIONS -ffp-contract=fast)
