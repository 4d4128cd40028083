# The fastlock command. Each source file here that defines a Subcommand adds one: see command/subcommand.hpp.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
file(GLOB tests CONFIGURE_DEPENDS tests/*.cpp ../base/*_test.cpp)
foreach(target IN LISTS FASTLOCK_TARGETS)
  if(NOT ${target}_sanitizers)
    set(has_plain_target TRUE)
  endif()
endforeach()
if(NOT has_plain_target)
  list(FILTER tests EXCLUDE REGEX "/real_targets_test\\.cpp$")
endif()

add_executable(fastlock_cli ${sources})
set_target_properties(fastlock_cli PROPERTIES OUTPUT_NAME fastlock RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_link_libraries(fastlock_cli PRIVATE fastlock_command fastlock_runner)

foreach(test ci/fastlock_test.cpp ci/summary_test.cpp docker/run_test.cpp src/runner/run/time_budget_test.cpp)
  list(APPEND tests ${PROJECT_SOURCE_DIR}/${test})
endforeach()
fastlock_add_host_tests(fastlock_cli_tests SOURCES ${tests} LIBRARIES fastlock_runner)
add_executable(sample_server tests/programs/sample_server.cpp ${PROJECT_SOURCE_DIR}/conformance/support/fork_server.cpp)
target_include_directories(sample_server PRIVATE ${PROJECT_SOURCE_DIR}/conformance)
target_link_libraries(sample_server PRIVATE Threads::Threads)
add_dependencies(fastlock_cli_tests fastlock_cli sample_server)
target_compile_definitions(fastlock_cli_tests PRIVATE FASTLOCK_SAMPLE_SERVER="$<TARGET_FILE:sample_server>"
  FASTLOCK_PROGRAM="$<TARGET_FILE:fastlock_cli>" FASTLOCK_CTEST="${CMAKE_CTEST_COMMAND}")

fastlock_add_script_test(Action.RunsAProjectAndReportsOnIt ci/action/action_test.sh $<TARGET_FILE:fastlock_cli>)
fastlock_add_script_test(Project.IsBuiltForTheSubcommandThatNeedsIt ci/deploy/fastlock-project_test.sh)
fastlock_add_script_test(Release.HoldsOnlyWhatPassedItsCheck ci/deploy/release_test.sh)
fastlock_add_script_test(Sanitizers.AreCheckedWhereSetarchIsRefused ci/deploy/check-sanitizers_test.sh)

# As in src/runner. So the names in different files' unnamed namespaces must differ.
set_target_properties(fastlock_cli fastlock_cli_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

include(install.cmake)
