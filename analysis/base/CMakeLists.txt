# What the other libraries share: JSON, the build's identity, worker processes, facts of a program.
vdc_library(base PUBLIC vdc::isa PRIVATE nlohmann_json::nlohmann_json)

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
  -P ${CMAKE_CURRENT_SOURCE_DIR}/src/hash_sources.cmake)
execute_process(COMMAND ${hash_sources} COMMAND_ERROR_IS_FATAL ANY)
list(TRANSFORM hashed PREPEND ${PROJECT_SOURCE_DIR}/)
add_custom_command(OUTPUT ${generated}/source_hashes.inc COMMAND ${hash_sources}
  DEPENDS ${hashed} ${generated}/sources.txt COMMENT "Hashing the sources" VERBATIM)
add_custom_target(source_hashes DEPENDS ${generated}/source_hashes.inc)
add_dependencies(vdc_base source_hashes)
set_property(SOURCE src/identity.cpp APPEND PROPERTY INCLUDE_DIRECTORIES ${generated})
