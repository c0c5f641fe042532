vdc_tests(support vdc::support)
