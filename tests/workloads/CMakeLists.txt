vdc_tests(workloads vdc::workloads)
