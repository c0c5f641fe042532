vdc_tests(sim vdc::sim vdc::workloads)
