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
  set(lists SUPPORTS TARGETS SOURCES INCLUDE_DIRECTORIES COMPILE_OPTIONS LIBRARIES VARIANTS OWN_TESTS OWN_SUITES)
  cmake_parse_arguments(PARSE_ARGV 1 arg "C_FUNCTIONS;NATIVE_ONLY" "ADAPTER;SYSROOT" "${lists}")
  get_filename_component(root ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../.. ABSOLUTE)
  include(${root}/toolchains/cmake/targets.cmake)
  get_property(earlier GLOBAL PROPERTY FASTLOCK_LOCK_NAMES)

  set(reserved ${fastlock_all_targets} ${fastlock_suites} host)
  list(TRANSFORM arg_VARIANTS PREPEND ${name}_)
  get_property(taken GLOBAL PROPERTY FASTLOCK_TAKEN_NAMES)
  foreach(label "${name}" ${arg_VARIANTS})
    if(NOT label MATCHES "^[a-z][a-z0-9_]*$" OR label IN_LIST taken OR label IN_LIST reserved)
      message(FATAL_ERROR "fastlock_test_lock: '${label}' cannot name a lock. Use lower-case letters, digits and _, "
                          "and not the name of a target, a suite or another lock.")
    endif()
    list(APPEND taken ${label})
  endforeach()
  set_property(GLOBAL PROPERTY FASTLOCK_TAKEN_NAMES ${taken})
  set(arg_ROWS ${arg_VARIANTS})
  if(NOT arg_ROWS)
    set(arg_ROWS ${name})
  endif()

  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "fastlock_test_lock: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  elseif((arg_C_FUNCTIONS AND arg_ADAPTER) OR NOT (arg_C_FUNCTIONS OR arg_ADAPTER))
    message(FATAL_ERROR "fastlock_test_lock: lock ${name} needs either ADAPTER <header> or C_FUNCTIONS.")
  endif()
  fastlock_require_known(SUPPORTS "${arg_SUPPORTS}" "recursion;timed;wait;interrupt;hash;misuse;attach")
  fastlock_require_known(OWN_SUITES "${arg_OWN_SUITES}" "${fastlock_state_suites}")
  list(SORT arg_OWN_SUITES)
  get_property(earlier_suites GLOBAL PROPERTY FASTLOCK_OWN_SUITES)
  if(arg_OWN_SUITES AND NOT arg_OWN_TESTS)
    message(FATAL_ERROR "fastlock_test_lock: lock ${name} has OWN_SUITES, but no OWN_TESTS to fill them.")
  elseif(earlier AND NOT "${arg_OWN_SUITES}" STREQUAL "${earlier_suites}")
    message(FATAL_ERROR "fastlock_test_lock: the locks share one table, so ${name} needs the same OWN_SUITES as the others.")
  endif()
  set_property(GLOBAL PROPERTY FASTLOCK_OWN_SUITES ${arg_OWN_SUITES})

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
  foreach(key ADAPTER SOURCES OWN_TESTS INCLUDE_DIRECTORIES LIBRARIES SYSROOT)
    set(paths "")
    foreach(path IN LISTS arg_${key})
      if(NOT key STREQUAL "LIBRARIES" OR path MATCHES "^[^-].*(/|\\.a$|\\.so$)")  # Not `m` or `-lm`.
        cmake_path(ABSOLUTE_PATH path NORMALIZE)
        if(NOT key MATCHES "LIBRARIES|SYSROOT" AND NOT EXISTS ${path})
          message(FATAL_ERROR "fastlock_test_lock: ${path}, in ${key} of lock ${name}, does not exist.")
        endif()
      endif()
      list(APPEND paths ${path})
    endforeach()
    set(arg_${key} ${paths})
  endforeach()

  foreach(key ADAPTER NATIVE_ONLY SYSROOT ROWS ${lists})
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
