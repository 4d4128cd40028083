# Writes the CTest file of one program for one target. fastlock_add_matrix_tests() runs it and sets its variables.
cmake_minimum_required(VERSION 3.22)

list(REMOVE_ITEM launcher "")
list(JOIN suites "|" any_suite)
if(NOT processors)
  set(processors 1)
endif()
set(text "")
foreach(mode IN LISTS modes)
  # Every variable is set, so that the caller's own environment changes nothing.
  string(COMPARE EQUAL ${mode} heavy verify_heavy)
  set(environment FASTLOCK_MODE=${mode} FASTLOCK_VERIFY_HEAVY=${verify_heavy} FASTLOCK_TEST_ATOMICS=${atomics}
                  FASTLOCK_TEST_TIMEOUT=${timeout} ASAN_OPTIONS= TSAN_OPTIONS=atexit_sleep_ms=0 UBSAN_OPTIONS=)
  set(lines "${line}")
  if(NOT lines)
    execute_process(COMMAND ${CMAKE_COMMAND} -E env ${environment} ${launcher} ${program} --list
                    OUTPUT_VARIABLE lines ERROR_VARIABLE errors RESULT_VARIABLE status TIMEOUT ${timeout})
    if(NOT status EQUAL 0 OR NOT lines)
      message(FATAL_ERROR "${program} --list failed for ${target} in ${mode} mode (${status}):\n${errors}")
    endif()
    string(REGEX MATCHALL "[^\n]+" lines "${lines}")
  endif()

  foreach(test IN LISTS lines)
    string(REPLACE " " ";" arguments "${test}")
    list(POP_FRONT arguments case)
    string(TOLOWER ${case} suite)
    if(NOT suite MATCHES "^(${any_suite})")
      message(FATAL_ERROR "The name of test ${case} must begin with one of the suites: ${suites}")
    endif()
    set(name ${target}.${mode}.${case})
    string(JOIN "]] [[" command ${launcher} ${program} ${arguments})
    string(APPEND text "add_test(${name} [[${command}]])\n"
                       "set_tests_properties(${name} PROPERTIES LABELS [[${target};${mode};${CMAKE_MATCH_1}]] "
                       "PROCESSORS ${processors} TIMEOUT ${timeout} ENVIRONMENT [[${environment}]])\n")
  endforeach()
endforeach()
file(WRITE ${output} "${text}")
