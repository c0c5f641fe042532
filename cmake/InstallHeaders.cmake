# Read by `cmake --install`, so that it sees the headers as they are then.
cmake_policy(VERSION 3.22)

# Installs the headers that a page of the manual names, and those that they include, however
# indirectly. Each lies under one of `roots`.
function(vdc_install_headers page roots destination)
  cmake_path(ABSOLUTE_PATH destination BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}/")
  set(pattern "vdc/[a-z0-9_/]+\\.hpp")
  file(READ "${page}" text)
  string(REGEX MATCHALL "${pattern}" unread "${text}")
  set(installed "")
  while(unread)
    list(POP_FRONT unread header)
    if(header IN_LIST installed)
      continue()
    endif()
    list(APPEND installed ${header})

    unset(path)
    find_file(path ${header} PATHS ${roots} NO_DEFAULT_PATH NO_CACHE NO_CMAKE_FIND_ROOT_PATH)
    if(NOT path)
      message(FATAL_ERROR "${page} needs ${header}, which no library has")
    endif()
    cmake_path(GET header PARENT_PATH folder)
    file(INSTALL "${path}" DESTINATION "${destination}/${folder}")

    file(STRINGS "${path}" includes REGEX "^#include")
    string(REGEX MATCHALL "${pattern}" included "${includes}")
    list(APPEND unread ${included})
  endwhile()
  set(CMAKE_INSTALL_MANIFEST_FILES "${CMAKE_INSTALL_MANIFEST_FILES}" PARENT_SCOPE)
endfunction()
