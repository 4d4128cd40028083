# The explorer. It is a program of its own, fastlock-explorer, because it links Unicorn (GPLv2).
include(dependencies.cmake)
if(fastlock_explorer_lacks)
  list(JOIN fastlock_explorer_lacks ", " lacks)
  message(WARNING "The explorer is not built, because this machine lacks: ${lacks}.")
  return()
endif()

function(fastlock_explorer_sources out)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  list(FILTER sources EXCLUDE REGEX "(_test|/symbols|/variables)\\.cpp$")
  set(${out} ${sources} PARENT_SCOPE)
endfunction()

# Each target compiles its files as one, which takes a third of the time and lets the hooks inline the memory model.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

# What runs in every schedule. Code that runs once is not optimised.
fastlock_explorer_sources(sources core/*.cpp isa/*.cpp program/*.cpp memory/*.cpp machine/*.cpp
                          machine/*/*.cpp search/*.cpp search/exhaustive/*.cpp)
fastlock_explorer_sources(kernel kernel/*.cpp kernel/signals/*.cpp)
fastlock_explorer_sources(files files/*.cpp kernel/io/*.cpp)
add_library(fastlock_explorer_engine STATIC ${sources} ${kernel} ${files})
target_link_libraries(fastlock_explorer_engine PUBLIC fastlock_base Threads::Threads PRIVATE fastlock_llvm fastlock_unicorn)
target_compile_options(fastlock_explorer_engine PRIVATE -O2 -g1)
target_link_options(fastlock_explorer_engine INTERFACE LINKER:--wrap=mmap64)  # See machine/cpu/near_translations.cpp.
foreach(cpu x86_64 aarch64 riscv64)  # See unsynced_hooks.cpp and direct_accesses.cpp in machine/cpu/.
  target_link_options(fastlock_explorer_engine INTERFACE LINKER:--wrap=cpu_restore_state_${cpu})
  foreach(helper ret_ldub le_lduw le_ldul le_ldq le_stw le_stl le_stq)
    target_link_options(fastlock_explorer_engine INTERFACE LINKER:--wrap=helper_${helper}_mmu_${cpu})
  endforeach()
endforeach()
list(FILTER sources EXCLUDE REGEX "/machine_code\\.cpp$")
foreach(group sources kernel files)
  set_source_files_properties(${${group}} PROPERTIES UNITY_GROUP ${group})
endforeach()
set_target_properties(fastlock_explorer_engine PROPERTIES UNITY_BUILD_MODE GROUP)
set_source_files_properties(isa/machine_code.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_library(fastlock_explorer_symbols STATIC program/symbols.cpp program/variables.cpp)
set_target_properties(fastlock_explorer_symbols PROPERTIES CXX_STANDARD 17 UNITY_BUILD OFF)
target_include_directories(fastlock_explorer_symbols PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(fastlock_explorer_symbols PRIVATE fastlock_llvm)
target_compile_options(fastlock_explorer_symbols PRIVATE -O0 -g1)

# Its experiments run thousands of schedules.
fastlock_explorer_sources(sources hotspot/*.cpp diagnosis/*.cpp)
add_library(fastlock_explorer_diagnosis OBJECT ${sources})
target_link_libraries(fastlock_explorer_diagnosis PRIVATE fastlock_explorer_engine)
target_compile_options(fastlock_explorer_diagnosis PRIVATE -O2 -g1)

fastlock_explorer_sources(sources report/*.cpp replay/*.cpp audit/*.cpp litmus/*.cpp)
add_library(fastlock_explorer STATIC ${sources} $<TARGET_OBJECTS:fastlock_explorer_diagnosis>)
target_link_libraries(fastlock_explorer PUBLIC fastlock_explorer_engine fastlock_explorer_symbols
                      PRIVATE nlohmann_json::nlohmann_json)
target_compile_options(fastlock_explorer PRIVATE -O0 -g1)

# It looks at every instruction of a schedule, so it is optimised a little.
fastlock_explorer_sources(sources debugger/*.cpp)
add_library(fastlock_explorer_debugger STATIC ${sources})
target_link_libraries(fastlock_explorer_debugger PUBLIC fastlock_explorer)
target_compile_options(fastlock_explorer_debugger PRIVATE -O1 -g1)

add_subdirectory(jcstress)

fastlock_explorer_sources(sources commands/*.cpp)
add_executable(fastlock-explorer ${sources})
set_target_properties(fastlock-explorer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_link_libraries(fastlock-explorer PRIVATE fastlock_explorer_debugger fastlock_explorer_jcstress fastlock_command)

install(TARGETS fastlock-explorer DESTINATION bin)

add_subdirectory(tests/guests)
set(guests ${CMAKE_CURRENT_BINARY_DIR}/tests/guests)

file(GLOB_RECURSE tests CONFIGURE_DEPENDS *_test.cpp)
fastlock_add_host_tests(fastlock_explorer_tests SOURCES ${tests} 
                        LIBRARIES fastlock_explorer_debugger fastlock_explorer_jcstress)
add_dependencies(fastlock_explorer_tests fastlock_explorer_guests fastlock_explorer_java_cases fastlock-explorer fastlock_cli)
set_target_properties(fastlock_explorer_tests PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
list(JOIN guest_architectures " " architectures)
target_compile_definitions(fastlock_explorer_tests PRIVATE
  FASTLOCK_GUESTS="${guests}" FASTLOCK_GUEST_ARCHITECTURES="${architectures}"
  FASTLOCK_EXPLORER_SOURCES="${CMAKE_CURRENT_SOURCE_DIR}" FASTLOCK_PROGRAM="$<TARGET_FILE:fastlock_cli>"
  FASTLOCK_JAVA_CASES="${CMAKE_CURRENT_BINARY_DIR}/jcstress/cases"
  FASTLOCK_GOOGLE_TESTS="$<TARGET_FILE:fastlock_explorer_google_tests>")

fastlock_add_script_test(Build.LeavesTheExplorerOutWithoutItsLibraries src/explorer/dependencies_test.sh)
if(guest_architectures)
  list(GET guest_architectures 0 architecture)
  fastlock_add_script_test(Explore.ReportsWhatItFoundWhenStopped src/explorer/commands/stop_test.sh
    $<TARGET_FILE:fastlock_cli> ${guests}/${architecture} $<TARGET_FILE:fastlock_explorer_google_tests>)
endif()

# CTest reads this file each time that it runs, so the variable need not be set when CMake does.
file(CONFIGURE OUTPUT corpus_tests.cmake @ONLY CONTENT [=[
if(NOT "$ENV{FASTLOCK_LITMUS_DIR}" STREQUAL "")
  foreach(architecture x86_64 aarch64 riscv64)
    add_test(host.LitmusCorpus.${architecture} [[@CMAKE_CURRENT_SOURCE_DIR@/litmus/check_corpus]]
             [[@PROJECT_BINARY_DIR@/bin/fastlock]] "$ENV{FASTLOCK_LITMUS_DIR}/${architecture}")
    set_tests_properties(host.LitmusCorpus.${architecture} PROPERTIES
                         LABELS host TIMEOUT 600 WORKING_DIRECTORY [[@PROJECT_SOURCE_DIR@]])
  endforeach()
endif()
]=])
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_BINARY_DIR}/corpus_tests.cmake)

# The opt-in targets explorer-bench, exhaustive-bench, jcstress-bench and explorer-soak.
add_executable(explorer-bench EXCLUDE_FROM_ALL tests/bench/explorer_bench.cpp tests/bench/hook_overhead.cpp
               tests/bench/explanation_time.cpp)
set_target_properties(explorer-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_link_libraries(explorer-bench PRIVATE fastlock_explorer)
target_compile_options(explorer-bench PRIVATE -O2 -g1)
target_compile_definitions(explorer-bench PRIVATE FASTLOCK_HOST_GUESTS="${guests}/${CMAKE_SYSTEM_PROCESSOR}")
add_dependencies(explorer-bench fastlock_explorer_guests)
add_executable(exhaustive-bench EXCLUDE_FROM_ALL tests/bench/exhaustive_bench.cpp)
set_target_properties(exhaustive-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_link_libraries(exhaustive-bench PRIVATE fastlock_explorer)
target_compile_definitions(exhaustive-bench PRIVATE FASTLOCK_FOUR_LOCKS="${guests}/aarch64/four_locks")
add_dependencies(exhaustive-bench fastlock_explorer_guests)
add_executable(jcstress-bench EXCLUDE_FROM_ALL tests/bench/jcstress_bench.cpp)
set_target_properties(jcstress-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_link_libraries(jcstress-bench PRIVATE fastlock_explorer_jcstress)
target_compile_definitions(jcstress-bench PRIVATE FASTLOCK_JAVA_CASES="${CMAKE_CURRENT_BINARY_DIR}/jcstress/cases")
add_dependencies(jcstress-bench fastlock_explorer_java_cases fastlock-explorer)
add_custom_target(explorer-soak
  ${CMAKE_CURRENT_SOURCE_DIR}/tests/bench/soak $<TARGET_FILE:fastlock_cli> ${guests} ${guest_architectures}
  DEPENDS fastlock_explorer_guests fastlock-explorer USES_TERMINAL VERBATIM)
