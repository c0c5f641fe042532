# The scripts that lint, cache and run CI. They use nothing that is built, so one build tests them.
find_package(Python3 3.10 COMPONENTS Interpreter)
if(Python3_FOUND AND NOT VDC_SANITIZE)
  foreach(name ci_steps environment_cache tidy_cache)
    add_test(NAME ${name} COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py)
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
  endforeach()
endif()
