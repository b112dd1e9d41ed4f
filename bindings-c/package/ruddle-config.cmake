# Defines ruddle::ruddle, the shared library, and ruddle::static.

if(TARGET ruddle::ruddle)
  return()
endif()

get_filename_component(_ruddle_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

add_library(ruddle::ruddle SHARED IMPORTED)
set_target_properties(ruddle::ruddle PROPERTIES
  IMPORTED_LOCATION "${_ruddle_prefix}/lib/@SHARED_FILE@"
  IMPORTED_SONAME "@SONAME@"
  INTERFACE_INCLUDE_DIRECTORIES "${_ruddle_prefix}/include")

add_library(ruddle::static STATIC IMPORTED)
set_target_properties(ruddle::static PROPERTIES
  IMPORTED_LOCATION "${_ruddle_prefix}/lib/libruddle.a"
  INTERFACE_INCLUDE_DIRECTORIES "${_ruddle_prefix}/include"
  INTERFACE_LINK_LIBRARIES "pthread;${CMAKE_DL_LIBS};m")

unset(_ruddle_prefix)
