vdc_tests(models vdc::workloads)
