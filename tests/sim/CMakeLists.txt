vdc_tests(sim vdc::sim)
