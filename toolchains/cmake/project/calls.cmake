# What fastlock_test_lock() and fastlock_add_tests() share: each call adds rows to one matrix.
#
# The calls are written to a file, from which a build of fastlock's own, in fastlock-matrix/ under the project's build
# directory, makes its matrix. So the project's compiler settings and fastlock's cross builds do not meet. Where that
# matrix needs the project's CMake targets, it configures the project again for each CPU: see builds.cmake.
cmake_policy(VERSION 3.22)
set(FASTLOCK_TOOLS "" CACHE PATH "A folder with fastlock and fastlock-explorer of this version, to save building them")
include(${CMAKE_CURRENT_LIST_DIR}/settings.cmake)

function(fastlock_require_known what values known)
  foreach(value IN LISTS values)
    if(NOT value IN_LIST known)
      list(JOIN known ", " known)
      message(FATAL_ERROR "${call}: '${value}' is unknown in ${what}. Valid values: ${known}.")
    endif()
  endforeach()
endfunction()

# Sets `root`, and the variables of targets.cmake. Checks arg_TARGETS, or gives it its default.
macro(fastlock_begin_call name_of_call)
  set(call ${name_of_call})
  get_property(root GLOBAL PROPERTY FASTLOCK_ROOT)
  include(${root}/toolchains/cmake/targets.cmake)
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "${call}: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  fastlock_require_known(FASTLOCK_TARGETS "${FASTLOCK_TARGETS}" "${fastlock_all_targets}")
  fastlock_require_known(TARGETS "${arg_TARGETS}" "${fastlock_all_targets}")
  if(NOT arg_TARGETS)
    foreach(target IN LISTS fastlock_default_targets)
      if(${target}_explorable AND NOT ${target}_port STREQUAL "portable")
        list(APPEND arg_TARGETS ${target})
      endif()
    endforeach()
  endif()
endmacro()

# A row's name is a CTest label, as are those of the targets and the suites.
function(fastlock_take_row_name name pattern complaint)
  get_property(taken GLOBAL PROPERTY FASTLOCK_TAKEN_NAMES)
  list(APPEND taken ${fastlock_all_targets} ${fastlock_suites} run host)
  if(NOT name MATCHES "${pattern}" OR name IN_LIST taken)
    message(FATAL_ERROR "${call}: '${name}' ${complaint}")
  endif()
  set_property(GLOBAL APPEND PROPERTY FASTLOCK_TAKEN_NAMES ${name})
endfunction()

# Passes arg_<key> on to the matrix for each key, as <kind>_<name>_<key>. The kind is `lock` or `program`.
function(fastlock_note_call kind name)
  get_property(earlier GLOBAL PROPERTY FASTLOCK_CALLS_TEXT)
  set(text "list(APPEND fastlock_${kind}s ${name})\n")
  foreach(key IN LISTS ARGN)
    string(APPEND text "set(${kind}_${name}_${key} [==[${arg_${key}}]==])\n")
  endforeach()
  set_property(GLOBAL APPEND_STRING PROPERTY FASTLOCK_CALLS_TEXT "${text}")
  if(NOT earlier)
    cmake_language(DEFER DIRECTORY ${CMAKE_SOURCE_DIR} CALL fastlock_add_project_matrix)
    cmake_language(DEFER DIRECTORY ${CMAKE_SOURCE_DIR} CALL enable_testing)
  endif()
endfunction()

# Empty if the matrix must build them.
function(fastlock_find_tools out)
  get_property(installed GLOBAL PROPERTY FASTLOCK_INSTALLED_TOOLS)
  if(FASTLOCK_TOOLS)
    set(tools ${FASTLOCK_TOOLS})
  elseif(installed AND EXISTS ${installed}/fastlock)
    set(tools ${installed})
  else()
    set(tools "$ENV{FASTLOCK_TOOLS}")
  endif()
  if(tools)
    cmake_path(ABSOLUTE_PATH tools NORMALIZE)
    foreach(tool fastlock fastlock-explorer)
      if(NOT EXISTS ${tools}/${tool} OR IS_DIRECTORY ${tools}/${tool})
        message(FATAL_ERROR "There is no ${tool} in ${tools}. Set FASTLOCK_TOOLS to a folder that has it.")
      endif()
    endforeach()
  elseif(installed)
    message(FATAL_ERROR "Only fastlock's library is installed, and its tests need the tools: there is no ${installed}/fastlock. "
                        "Install the full build, or set FASTLOCK_TOOLS to a folder with fastlock and fastlock-explorer.")
  endif()
  set(${out} "${tools}" PARENT_SCOPE)
endfunction()

# After the project's last call.
function(fastlock_add_project_matrix)
  get_property(root GLOBAL PROPERTY FASTLOCK_ROOT)
  get_property(text GLOBAL PROPERTY FASTLOCK_CALLS_TEXT)
  set(tree ${CMAKE_BINARY_DIR}/fastlock-matrix)
  fastlock_find_tools(tools)
  fastlock_name_library_targets(libraries)
  fastlock_write_settings(${tree})
  file(CONFIGURE OUTPUT ${tree}/locks.cmake @ONLY CONTENT [[
set(fastlock_project [==[@CMAKE_SOURCE_DIR@]==])
set(fastlock_wanted_targets @FASTLOCK_TARGETS@)
set(fastlock_project_arguments [==[@FASTLOCK_CMAKE_ARGS@]==])
set(fastlock_locks "")
set(fastlock_programs "")
@text@@libraries@]])

  set(options -DFASTLOCK_LOCKS=${tree}/locks.cmake -DFASTLOCK_TOOLS=${tools})
  foreach(setting FASTLOCK_GOOGLETEST_DIR FASTLOCK_TEST_TIMEOUT)
    if(${setting})
      list(APPEND options -D${setting}=${${setting}})
    endif()
  endforeach()
  string(REPLACE " Multi-Config" "" generator ${CMAKE_GENERATOR})
  set(build ${CMAKE_COMMAND} --build ${tree} --target matrix)
  if(generator MATCHES "Makefiles")
    set(build "$(MAKE)" matrix)  # So that it shares the caller's jobs.
  endif()
  include(ExternalProject)
  ExternalProject_Add(fastlock-matrix
    SOURCE_DIR ${root}
    PREFIX ${tree}/steps
    BINARY_DIR ${tree}
    CMAKE_GENERATOR ${generator}
    CMAKE_ARGS ${options} --log-level=WARNING --no-warn-unused-cli
    BUILD_COMMAND ${build}
    BUILD_ALWAYS TRUE
    USES_TERMINAL_BUILD TRUE
    INSTALL_COMMAND "")

  file(CONFIGURE OUTPUT ${tree}/project_tests.cmake @ONLY CONTENT [[
include([==[@tree@/targets/tests.cmake]==] OPTIONAL RESULT_VARIABLE found)
if(NOT found)
  add_test(fastlock-matrix.NOT_BUILT fastlock-matrix.NOT_BUILT)
endif()
]])
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${tree}/project_tests.cmake)
endfunction()

cmake_path(SET fastlock_root NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../../..)
string(REGEX REPLACE "/$" "" fastlock_root ${fastlock_root})
set_property(GLOBAL PROPERTY FASTLOCK_ROOT ${fastlock_root})
unset(fastlock_root)
include(${CMAKE_CURRENT_LIST_DIR}/add_tests.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/../test_lock.cmake)
