vdc_tests(compiler vdc::workloads)
