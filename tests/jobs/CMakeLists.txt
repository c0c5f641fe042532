vdc_tests(jobs vdc::jobs)

# That program generates tokens. The linker's map names every library that it was given.
set(map ${CMAKE_CURRENT_BINARY_DIR}/jobs_tests.map)
target_link_options(jobs_tests PRIVATE LINKER:-Map=${map})
add_test(NAME jobs_link_no_plots_or_slurm COMMAND grep "^LOAD .*libvdc_" ${map})
set_tests_properties(jobs_link_no_plots_or_slurm PROPERTIES
  PASS_REGULAR_EXPRESSION libvdc_jobs FAIL_REGULAR_EXPRESSION "libvdc_(reports|exploration)")
