# Finds SystemC, and sets VDC_SYSTEMC to its target. A SystemC that CMake built has a CMake package,
# and one that Autotools built, as Debian's, has a file for pkg-config.
find_package(SystemCLanguage CONFIG QUIET NO_CMAKE_PACKAGE_REGISTRY)
if(SystemCLanguage_FOUND)
  set(target SystemC::systemc)
  get_target_property(library ${target} LOCATION)
else()
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(systemc REQUIRED IMPORTED_TARGET systemc)
  set(target PkgConfig::systemc)
  set(library ${pkgcfg_lib_systemc_systemc})
endif()
set_property(TARGET ${target} PROPERTY IMPORTED_GLOBAL ON)
set(VDC_SYSTEMC ${target} CACHE INTERNAL "")

# SystemC links only if SC_CPLUSPLUS is the standard that it was built with, which a symbol names.
set(pattern "sc_api_version_[0-9_]+cxx([0-9]+L)")
file(STRINGS ${library} symbol REGEX ${pattern} LIMIT_COUNT 1)
if(symbol MATCHES ${pattern})
  set_property(TARGET ${target} APPEND PROPERTY
    INTERFACE_COMPILE_DEFINITIONS SC_CPLUSPLUS=${CMAKE_MATCH_1})
endif()
