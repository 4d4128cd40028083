# Gives each selected target a build tree of its own, lists their tests in this tree's CTest, and describes the result
# to the runner in matrix.json.
include(ExternalProject)

set(FASTLOCK_TARGETS "${fastlock_default_targets}" CACHE STRING "The targets to build, from toolchains/targets.txt")
if(FASTLOCK_LOCKS)
  set(FASTLOCK_TARGETS ${fastlock_default_targets})
  include(${CMAKE_CURRENT_LIST_DIR}/project/builds.cmake)
endif()
set(FASTLOCK_TEST_TIMEOUT 120 CACHE STRING "Seconds after which a test of the matrix counts as hung")

# All that `fastlock test` needs.
add_custom_target(matrix)

add_custom_target(fastlock_commit
  COMMAND ${CMAKE_COMMAND} -Dsource=${fastlock_project} -Doutput=${PROJECT_BINARY_DIR}/commit.txt
          -P ${CMAKE_CURRENT_LIST_DIR}/write_commit.cmake
  COMMENT "Noting the commit"
  VERBATIM)

function(fastlock_require_program target program package)
  find_program(path ${program} NO_CACHE)
  if(NOT path)
    message(FATAL_ERROR "Target ${target} needs ${program} (Debian package ${package}). "
                        "Install it, or leave the target out of -DFASTLOCK_TARGETS.")
  endif()
endfunction()

# Every target gets the same sub-build whatever else is selected, so a change of selection rebuilds nothing.
function(fastlock_add_sub_build build)
  if(${build}_toolchain)
    set(compiler --toolchain ${${build}_toolchain})
  else()
    set(compiler -DCMAKE_C_COMPILER=${CMAKE_C_COMPILER} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
                 -DFASTLOCK_HOST_GTEST=$<TARGET_FILE:fastlock_gtest>)
    set(depends fastlock_gtest)
  endif()
  ExternalProject_Add(binaries-${build}
    SOURCE_DIR ${PROJECT_SOURCE_DIR}
    PREFIX ${PROJECT_BINARY_DIR}/targets/steps
    BINARY_DIR ${PROJECT_BINARY_DIR}/targets/${build}
    CMAKE_ARGS ${compiler} -DFASTLOCK_SUB_BUILD=${build} -DFASTLOCK_WERROR=${FASTLOCK_WERROR}
               -DFASTLOCK_GOOGLETEST_DIR=${FASTLOCK_GOOGLETEST_DIR} -DFASTLOCK_LOCKS=${FASTLOCK_LOCKS}
               -DFASTLOCK_PROGRAM=${PROJECT_BINARY_DIR}/bin/fastlock -DFASTLOCK_TEST_TIMEOUT=${FASTLOCK_TEST_TIMEOUT}
    DEPENDS fastlock_commit ${depends}
    BUILD_ALWAYS TRUE
    USES_TERMINAL_BUILD TRUE  # One sub-build at a time, each with every core.
    INSTALL_COMMAND ${CMAKE_COMMAND} -E copy ${PROJECT_BINARY_DIR}/commit.txt <BINARY_DIR>/commit.txt)
  # So a build has its commit only if it is whole.
  ExternalProject_Add_Step(binaries-${build} forget_commit
    COMMAND ${CMAKE_COMMAND} -E rm -f <BINARY_DIR>/commit.txt DEPENDEES configure DEPENDERS build ALWAYS TRUE)
endfunction()

function(fastlock_json_array out)
  list(TRANSFORM ARGN REPLACE "^.+$" "\"\\0\"")
  list(JOIN ARGN ", " items)
  set(${out} "[${items}]" PARENT_SCOPE)
endfunction()

function(fastlock_write_manifest)
  foreach(target IN LISTS fastlock_all_targets)
    fastlock_json_array(emulator ${${target}_emulator})
    fastlock_json_array(modes ${${target}_modes})
    fastlock_json_array(explored ${${target}_explored})
    fastlock_json_array(suites ${${target}_suites})
    execute_process(COMMAND ${${target}_compiler} --version OUTPUT_VARIABLE version ERROR_QUIET)
    string(REGEX REPLACE "[\n\"\\].*" "" version "${version}")
    string(CONFIGURE [[
    {"name": "@target@", "cpu": "${${target}_cpu}", "sanitizers": "${${target}_sanitizers}",
     "default": $<IF:$<IN_LIST:@target@,@fastlock_default_targets@>,true,false>,
     "configured": $<IF:$<IN_LIST:@target@,@FASTLOCK_TARGETS@>,true,false>,
     "modes": @modes@, "explored": @explored@, "explorable": $<IF:$<BOOL:${${target}_explorable}>,true,false>,
     "suites": @suites@, "atomics": "${${target}_atomics}",
     "compiler": "${${target}_compiler}", "compiler_package": "${${target}_package}",
     "compiler_version": "@version@", "emulator": @emulator@, "directory": "targets/${${target}_build}"}]] row)
    string(APPEND targets "${separator}${row}")
    set(separator ",\n")
  endforeach()
  fastlock_json_array(modes ${fastlock_modes})
  fastlock_json_array(suites ${fastlock_suites})
  if(FASTLOCK_LOCKS)
    fastlock_suites_of_modes(suites_of_mode)
  endif()
  file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/matrix.json CONTENT "{
  \"version\": 1,
  \"ctest\": \"${CMAKE_CTEST_COMMAND}\",
  \"gdb_extension\": \"${PROJECT_SOURCE_DIR}/gdb/fastlock_gdb.py\",
  \"harness\": [\"${PROJECT_SOURCE_DIR}/conformance/adapters\", \"${PROJECT_SOURCE_DIR}/conformance/support\",
              \"${PROJECT_SOURCE_DIR}/stress\"],
  \"explorer_lacks\": \"$<TARGET_PROPERTY:matrix,FASTLOCK_EXPLORER_LACKS>\",
  \"modes\": ${modes},
  \"suites\": ${suites},
  \"suites_of_mode\": {${suites_of_mode}},
  \"targets\": [
${targets}
  ]
}
")
endfunction()

function(fastlock_add_matrix)
  set(entries [=[
macro(include_tests file)
  include("${file}" OPTIONAL RESULT_VARIABLE found)
  if(NOT found)
    set(built FALSE)
  endif()
endmacro()
]=])
  foreach(target IN LISTS FASTLOCK_TARGETS)
    if(NOT target IN_LIST fastlock_all_targets)
      list(JOIN fastlock_all_targets ", " valid)
      message(FATAL_ERROR "Unknown target '${target}' in FASTLOCK_TARGETS. The targets are: ${valid}.")
    endif()
    fastlock_require_program(${target} ${${target}_compiler} ${${target}_package})
    if(${target}_emulator)
      list(GET ${target}_emulator 0 emulator)
      fastlock_require_program(${target} ${emulator} qemu-user)
    endif()

    set(build ${${target}_build})
    set(files "include_tests([[${PROJECT_BINARY_DIR}/targets/${build}/tests/${target}.cmake]])")
    if(FASTLOCK_LOCKS)
      fastlock_add_project_binaries(${build})
      fastlock_project_test_files(files ${target})
    elseif(NOT TARGET binaries-${build})
      fastlock_add_sub_build(${build})
    endif()
    add_custom_target(target-${target})
    add_dependencies(target-${target} binaries-${build})
    add_dependencies(matrix target-${target})

    # A target that is not wholly built has a test that fails.
    string(CONFIGURE [=[
set(built TRUE)
@files@
if(NOT built)
  add_test(@target@.NOT_BUILT @target@.NOT_BUILT)
  set_tests_properties(@target@.NOT_BUILT PROPERTIES LABELS [[@target@;@fastlock_modes@;@fastlock_suites@]])
endif()
]=] entry @ONLY)
    string(APPEND entries "${entry}")
  endforeach()
  file(WRITE ${PROJECT_BINARY_DIR}/targets/tests.cmake "${entries}")
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${PROJECT_BINARY_DIR}/targets/tests.cmake)
  fastlock_write_manifest()
endfunction()

fastlock_add_matrix()
