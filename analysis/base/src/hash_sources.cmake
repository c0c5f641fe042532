# Writes the values of identity.cpp to OUTPUT, and leaves that file alone if they are the same.
# SOURCES names a file with the list of the sources, relative to the folder ROOT.
cmake_minimum_required(VERSION 3.22)

function(hash_files result)
  list(SORT ARGN)
  set(lines "")
  foreach(name ${ARGN})
    file(SHA256 ${ROOT}/${name} hash)
    string(APPEND lines "${hash} ${name}\n")
  endforeach()
  string(SHA256 hash "${lines}")
  string(SUBSTRING ${hash} 0 12 hash)
  set(${result} ${hash} PARENT_SCOPE)
endfunction()

file(READ ${SOURCES} sources)
string(STRIP "${sources}" sources)
hash_files(build_hash ${sources})

# The files that make up a kernel, and the public headers that they include, however indirectly.
set(unread ${sources})
list(FILTER unread INCLUDE REGEX "^gpu/src/(kernel/|kernel_source.cpp|routines.cpp)")
set(kernel ${unread})
while(unread)
  list(POP_FRONT unread name)
  file(STRINGS ${ROOT}/${name} includes REGEX "^#include \"vdc/")
  foreach(line ${includes})
    string(REGEX REPLACE "^#include \"(vdc/([^/]+)/[^\"]+)\".*" "\\2/include/\\1" header "${line}")
    if(header IN_LIST sources AND NOT header IN_LIST kernel)
      list(APPEND kernel ${header})
      list(APPEND unread ${header})
    endif()
  endforeach()
endwhile()
hash_files(kernel_hash ${kernel})

file(CONFIGURE OUTPUT ${OUTPUT} @ONLY CONTENT [[
constexpr std::string_view kVersion = "@VERSION@";
constexpr std::string_view kBuildHash = "@build_hash@";
constexpr std::string_view kKernelHash = "@kernel_hash@";
]])
