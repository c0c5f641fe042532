vdc_tests(isa vdc::isa)
