find_package(Boost CONFIG REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)  # asked for 3.4, version 5 would refuse
if(Eigen3_VERSION VERSION_LESS 3.4)
  message(FATAL_ERROR "vdc needs Eigen 3.4 or later, and found ${Eigen3_VERSION}")
endif()
find_package(nlohmann_json 3 REQUIRED)

vdc_library(analysis PUBLIC vdc::generation vdc::machine
  PRIVATE nlohmann_json::nlohmann_json Boost::headers Eigen3::Eigen)

if(VDC_SANITIZE)
  target_compile_options(vdc_analysis PRIVATE -O0)  # optimising it takes longer than its tests do
endif()

# The hashes of the sources, whether or not this build compiles them all. They are found now, for
# the linter, and again whenever one changes.
set(patterns python/vdc/*.py python/vdc/*.pyi gpu/src/kernel/*)
foreach(folder ${folders} gpu python configs cmake)
  foreach(ending .cpp .hpp .cu .cuh .js .yaml .vdc .cmake CMakeLists.txt)
    list(APPEND patterns ${folder}/*${ending})
  endforeach()
endforeach()
list(TRANSFORM patterns PREPEND ${PROJECT_SOURCE_DIR}/)
file(GLOB_RECURSE hashed CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${patterns})
list(FILTER hashed EXCLUDE REGEX "/[.#]|~$")  # what editors leave behind
list(APPEND hashed CMakeLists.txt)
list(REMOVE_DUPLICATES hashed)
set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(CONFIGURE OUTPUT ${generated}/sources.txt CONTENT "@hashed@" @ONLY)
set(hash_sources ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DVERSION=${PROJECT_VERSION}
  -DSOURCES=${generated}/sources.txt -DOUTPUT=${generated}/source_hashes.inc
  -P ${CMAKE_CURRENT_SOURCE_DIR}/src/identity/hash_sources.cmake)
execute_process(COMMAND ${hash_sources} COMMAND_ERROR_IS_FATAL ANY)
list(TRANSFORM hashed PREPEND ${PROJECT_SOURCE_DIR}/)
add_custom_command(OUTPUT ${generated}/source_hashes.inc COMMAND ${hash_sources}
  DEPENDS ${hashed} ${generated}/sources.txt COMMENT "Hashing the sources" VERBATIM)
add_custom_target(source_hashes DEPENDS ${generated}/source_hashes.inc)
add_dependencies(vdc_analysis source_hashes)
set_property(SOURCE src/identity/identity.cpp APPEND PROPERTY INCLUDE_DIRECTORIES ${generated})

# Either back end may be left out of the build. Only src/jobs/back_ends.cpp asks which.
foreach(back_end sim gpu)
  if(TARGET vdc::${back_end})
    string(TOUPPER ${back_end} name)
    target_link_libraries(vdc_analysis PRIVATE vdc::${back_end})
    set_property(SOURCE src/jobs/back_ends.cpp APPEND PROPERTY COMPILE_DEFINITIONS VDC_WITH_${name})
  endif()
endforeach()

# The GPU's headers need no CUDA, so all that uses them is built and tested without it too.
target_include_directories(vdc_analysis PRIVATE ${PROJECT_SOURCE_DIR}/gpu/include)

# The reports' script becomes a string, so that a page needs no file beside the program.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/report/timeline.js)
file(READ src/report/timeline.js script)
file(CONFIGURE OUTPUT generated/timeline_script.inc CONTENT "R\"js(@script@)js\"" @ONLY)
set_property(SOURCE src/report/timeline.cpp APPEND PROPERTY
  INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}/generated)

# So do the validation suites.
set(rows "")
file(GLOB suites CONFIGURE_DEPENDS validation/*/cases.yaml)
file(GLOB files CONFIGURE_DEPENDS validation/*/*.yaml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
foreach(path ${suites})
  cmake_path(GET path PARENT_PATH folder)
  cmake_path(GET folder FILENAME name)
  file(READ ${path} cases)
  set(measurements "")
  if(EXISTS ${folder}/measurements.yaml)
    file(READ ${folder}/measurements.yaml measurements)
  endif()
  string(APPEND rows "{\"${name}\", R\"yaml(${cases})yaml\", R\"yaml(${measurements})yaml\"},\n")
endforeach()
file(CONFIGURE OUTPUT generated/shipped_suites.inc CONTENT "@rows@" @ONLY)
set_property(SOURCE src/validation/suite.cpp APPEND PROPERTY
  INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}/generated)
