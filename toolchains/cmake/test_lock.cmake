# fastlock_test_lock(), for a project that adds fastlock as a subdirectory. docs/other-locks.md describes it.
#
# The calls are written to a file, from which a build of fastlock's own, in fastlock-matrix/ under the project's build
# directory, makes its matrix. So the project's compiler settings and fastlock's cross builds do not meet.

function(fastlock_require_known what values known)
  foreach(value IN LISTS values)
    if(NOT value IN_LIST known)
      list(JOIN known ", " known)
      message(FATAL_ERROR "fastlock_test_lock: '${value}' is unknown in ${what}. Valid values: ${known}.")
    endif()
  endforeach()
endfunction()

function(fastlock_test_lock name)
  set(lists SUPPORTS TARGETS SOURCES INCLUDE_DIRECTORIES COMPILE_OPTIONS LIBRARIES)
  cmake_parse_arguments(PARSE_ARGV 1 arg "C_FUNCTIONS;NATIVE_ONLY" "ADAPTER" "${lists}")
  get_filename_component(root ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../.. ABSOLUTE)
  include(${root}/toolchains/cmake/targets.cmake)
  get_property(earlier GLOBAL PROPERTY FASTLOCK_LOCK_NAMES)

  set(taken ${earlier} ${fastlock_all_targets} ${fastlock_suites} host)
  if(NOT name MATCHES "^[a-z][a-z0-9_]*$" OR name IN_LIST taken)
    message(FATAL_ERROR "fastlock_test_lock: '${name}' cannot name a lock. Use lower-case letters, digits and _, "
                        "and not the name of a target, a suite or another lock.")
  elseif(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "fastlock_test_lock: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  elseif((arg_C_FUNCTIONS AND arg_ADAPTER) OR NOT (arg_C_FUNCTIONS OR arg_ADAPTER))
    message(FATAL_ERROR "fastlock_test_lock: lock ${name} needs either ADAPTER <header> or C_FUNCTIONS.")
  endif()
  fastlock_require_known(SUPPORTS "${arg_SUPPORTS}" "recursion;timed;wait;interrupt;hash;misuse;attach")

  if(FASTLOCK_TARGETS)
    fastlock_require_known(FASTLOCK_TARGETS "${FASTLOCK_TARGETS}" "${fastlock_all_targets}")
  endif()
  fastlock_require_known(TARGETS "${arg_TARGETS}" "${fastlock_all_targets}")
  if(NOT arg_TARGETS)
    foreach(target IN LISTS fastlock_default_targets)
      if(${target}_explored AND NOT ${target}_port STREQUAL "portable")
        list(APPEND arg_TARGETS ${target})
      endif()
    endforeach()
  endif()

  if(arg_C_FUNCTIONS)
    set(arg_ADAPTER ${root}/conformance/adapters/c_functions.hpp)
  endif()
  foreach(key ADAPTER SOURCES INCLUDE_DIRECTORIES LIBRARIES)
    set(paths "")
    foreach(path IN LISTS arg_${key})
      if(NOT key STREQUAL "LIBRARIES" OR path MATCHES "^[^-].*(/|\\.a$|\\.so$)")  # Not `m` or `-lm`.
        cmake_path(ABSOLUTE_PATH path NORMALIZE)
        if(NOT key STREQUAL "LIBRARIES" AND NOT EXISTS ${path})
          message(FATAL_ERROR "fastlock_test_lock: ${path}, in ${key} of lock ${name}, does not exist.")
        endif()
      endif()
      list(APPEND paths ${path})
    endforeach()
    set(arg_${key} ${paths})
  endforeach()

  foreach(key ADAPTER NATIVE_ONLY ${lists})
    set_property(GLOBAL APPEND_STRING PROPERTY FASTLOCK_LOCKS_TEXT "set(lock_${name}_${key} [==[${arg_${key}}]==])\n")
  endforeach()
  set_property(GLOBAL APPEND PROPERTY FASTLOCK_LOCK_NAMES ${name})
  if(NOT earlier)
    cmake_language(DEFER DIRECTORY ${CMAKE_SOURCE_DIR} CALL fastlock_add_lock_matrix)
    cmake_language(DEFER DIRECTORY ${CMAKE_SOURCE_DIR} CALL enable_testing)
  endif()
endfunction()

# After the project's last call.
function(fastlock_add_lock_matrix)
  get_filename_component(root ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../.. ABSOLUTE)
  set(tree ${CMAKE_BINARY_DIR}/fastlock-matrix)
  get_property(names GLOBAL PROPERTY FASTLOCK_LOCK_NAMES)
  get_property(text GLOBAL PROPERTY FASTLOCK_LOCKS_TEXT)
  file(CONFIGURE OUTPUT ${tree}/locks.cmake @ONLY CONTENT [[
set(fastlock_locks @names@)
set(fastlock_project [==[@CMAKE_SOURCE_DIR@]==])
set(fastlock_wanted_targets @FASTLOCK_TARGETS@)
@text@]])

  include(ExternalProject)
  ExternalProject_Add(fastlock-matrix
    SOURCE_DIR ${root}
    PREFIX ${tree}/steps
    BINARY_DIR ${tree}
    CMAKE_ARGS -DFASTLOCK_LOCKS=${tree}/locks.cmake -DFASTLOCK_TOOLS=${FASTLOCK_TOOLS} --log-level=WARNING
    BUILD_COMMAND ${CMAKE_COMMAND} --build ${tree} --target matrix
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
