# Sets up the sub-build named by FASTLOCK_SUB_BUILD, and registers its tests for every target that shares its binaries.
set(fastlock_port ${${FASTLOCK_SUB_BUILD}_port})
set(fastlock_sanitizers ${${FASTLOCK_SUB_BUILD}_sanitizers})
set(fastlock_only_scenarios ${${FASTLOCK_SUB_BUILD}_only_scenarios})
string(COMPARE EQUAL ${fastlock_port} portable FASTLOCK_PORTABLE)
set(FASTLOCK_INSTALL OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Programs link this to be static, which no sanitizer allows.
add_library(fastlock_static_link INTERFACE)
if(fastlock_sanitizers)
  # The sanitizers' manuals advise -O1.
  add_compile_options(-O1 -fsanitize=${fastlock_sanitizers} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${fastlock_sanitizers})
  # So that ThreadSanitizer checks the library's own orderings.
  add_compile_definitions(FASTLOCK_NO_TSAN_ANNOTATIONS)
  # The sanitizers abort at start-up under high address randomisation. Some containers forbid turning it off.
  execute_process(COMMAND setarch -R true RESULT_VARIABLE refused OUTPUT_QUIET ERROR_QUIET)
  if(NOT refused)
    set(fastlock_launcher setarch -R)
  endif()
else()
  target_link_options(fastlock_static_link INTERFACE -static)
  # This gives each such program the property FASTLOCK_STATIC.
  set_target_properties(fastlock_static_link PROPERTIES INTERFACE_FASTLOCK_STATIC ON COMPATIBLE_INTERFACE_BOOL FASTLOCK_STATIC)
endif()
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "riscv64")
  add_link_options(LINKER:--no-relax)  # Relaxation makes a link eight times slower.
  add_compile_options(-fasynchronous-unwind-tables)  # For the stacks of a hung test; other CPUs have them anyway.
  link_libraries(atomic)               # GCC 12 calls it for atomics of less than four bytes.
endif()
if(fastlock_port STREQUAL "aarch64")
  add_library(fastlock_select_atomics STATIC ${PROJECT_SOURCE_DIR}/conformance/support/select_atomics.cpp)
  set_target_properties(fastlock_select_atomics PROPERTIES POSITION_INDEPENDENT_CODE ON)
  link_libraries(fastlock_select_atomics)
  # Without --undefined the linker would pass it by, since the compiler's runtime comes later.
  add_link_options(LINKER:--wrap=getauxval,--wrap=__getauxval,--undefined=__wrap_getauxval)
endif()
include(${CMAKE_CURRENT_LIST_DIR}/testing.cmake)
# Only --gtest_stream_result_to calls it, and it cannot work in a static program.
target_link_options(fastlock_gtest INTERFACE
  $<$<BOOL:$<TARGET_PROPERTY:FASTLOCK_STATIC>>:LINKER:--wrap=getaddrinfo,--defsym=__wrap_getaddrinfo=abort>)

# Most of a small optimised unit's time goes on the standard headers, so such units share them precompiled.
file(CONFIGURE OUTPUT standard_headers.cpp CONTENT "")
add_library(fastlock_standard_headers OBJECT EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/standard_headers.cpp)
target_precompile_headers(fastlock_standard_headers PRIVATE
  <algorithm> <atomic> <chrono> <condition_variable> <functional> <memory> <mutex> <string> <thread> <vector>)
function(fastlock_share_standard_headers)
  foreach(target IN LISTS ARGN)
    target_precompile_headers(${target} REUSE_FROM fastlock_standard_headers)
  endforeach()
endfunction()

set(FASTLOCK_TEST_TIMEOUT 120 CACHE STRING "Seconds after which a test of the matrix counts as hung")

# Its properties collect each target's CTest files.
add_custom_target(fastlock_test_files)
foreach(target IN LISTS fastlock_all_targets)
  if(${target}_build STREQUAL FASTLOCK_SUB_BUILD)
    list(APPEND fastlock_targets_here ${target})
    foreach(mode IN LISTS ${target}_modes)
      list(APPEND fastlock_locks_here ${lock_of_${mode}})
    endforeach()
    string(MAKE_C_IDENTIFIER FILES_OF_${target} property)
    file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/tests/${target}.cmake
         CONTENT "$<JOIN:$<TARGET_PROPERTY:fastlock_test_files,${property}>,\n>\n")
  endif()
endforeach()
list(REMOVE_DUPLICATES fastlock_locks_here)

# fastlock_add_matrix_tests(<program> [MODES <mode>...] [PROCESSORS <cores to reserve>] [FORKS]
#                           [NAME <Suite.Case> [ARGS <arg>...] [PRINTS <text>]])
# Makes CTest tests <target>.<mode>.<Suite>.<Case>, each with the suite label that its <Suite> begins with.
# Without NAME it runs `<program> --list` in each mode, which prints a line for each test: its name, then its arguments.
# A test passes only if it exits with 0 and has printed "PASSED: <Suite.Case>.", or else the text after PRINTS.
# FORKS says that the program can be a fork server, which the runner uses under QEMU.
function(fastlock_add_matrix_tests program)
  cmake_parse_arguments(PARSE_ARGV 1 arg "FORKS" "NAME;PRINTS;PROCESSORS" "ARGS;MODES")
  string(JOIN " " line ${arg_NAME} ${arg_ARGS})
  string(JOIN "." stem ${program} ${arg_NAME} ${arg_MODES})
  if(NOT arg_MODES)
    set(arg_MODES ${fastlock_modes})
  endif()
  foreach(target IN LISTS fastlock_targets_here)
    list(GET arg_MODES 0 mode)  # The variants of a lock have the same targets.
    if(FASTLOCK_LOCKS AND NOT mode IN_LIST ${target}_modes)
      continue()
    endif()
    set(forks FALSE)
    if(arg_FORKS AND ${target}_emulator)
      set(forks TRUE)
    endif()
    set(tests ${PROJECT_BINARY_DIR}/tests/${target}.${stem}.cmake)
    add_custom_command(OUTPUT ${tests}
      COMMAND ${CMAKE_COMMAND} -Doutput=${tests} -Dtarget=${target} -Datomics=${${target}_atomics}
              "-Dlauncher=${fastlock_launcher};${${target}_emulator}" -Dprogram=$<TARGET_FILE:${program}> "-Dline=${line}"
              "-Dmodes=${arg_MODES}" "-Dsuites=${fastlock_suites}" -Dtimeout=${FASTLOCK_TEST_TIMEOUT}
              "-Dexplored=${${target}_explored}" -Dfastlock=${FASTLOCK_PROGRAM} -Dother_lock=$<BOOL:${FASTLOCK_LOCKS}>
              "-Dvariants=${lock_${lock_of_${mode}}_VARIANTS}" -Dforks=${forks}
              -Dprocessors=${arg_PROCESSORS} "-Dprints=${arg_PRINTS}" -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/list_tests.cmake
      DEPENDS ${program} ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/list_tests.cmake
      COMMENT "Listing the tests of ${stem} for ${target}"
      VERBATIM)
    add_custom_target(tests.${target}.${stem} ALL DEPENDS ${tests})
    string(MAKE_C_IDENTIFIER FILES_OF_${target} property)
    set_property(TARGET fastlock_test_files APPEND PROPERTY ${property} "include_tests([[${tests}]])")
  endforeach()
endfunction()
