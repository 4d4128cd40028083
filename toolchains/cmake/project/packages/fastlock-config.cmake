# Stands in for the installed fastlock in a project's build in the matrix, because the library must be for that target.
if(NOT TARGET fastlock::fastlock)
  add_subdirectory(${CMAKE_CURRENT_LIST_DIR}/../../../.. ${CMAKE_BINARY_DIR}/fastlock-library EXCLUDE_FROM_ALL)
endif()
