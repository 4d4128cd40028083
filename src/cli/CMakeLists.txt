# The fastlock command. Each source file here that defines a Subcommand adds one: see subcommand.hpp.
find_package(CLI11 2.1 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
file(GLOB tests CONFIGURE_DEPENDS *_test.cpp)
list(REMOVE_ITEM sources ${tests})
foreach(target IN LISTS FASTLOCK_TARGETS)
  if(NOT ${target}_sanitizers)
    set(has_plain_target TRUE)
  endif()
endforeach()
if(NOT has_plain_target)
  list(FILTER tests EXCLUDE REGEX "/real_targets_test\\.cpp$")
endif()

# What a program of subcommands is built on. fastlock-explorer is another such program.
list(FILTER sources EXCLUDE REGEX "/(main|subcommand)\\.cpp$")
add_library(fastlock_cli_frame OBJECT main.cpp subcommand.cpp)
target_link_libraries(fastlock_cli_frame PUBLIC fastlock_runner PRIVATE CLI11::CLI11)
target_compile_definitions(fastlock_cli_frame PUBLIC FASTLOCK_VERSION="${PROJECT_VERSION}")

add_executable(fastlock_cli ${sources})
set_target_properties(fastlock_cli PROPERTIES OUTPUT_NAME fastlock RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_link_libraries(fastlock_cli PRIVATE fastlock_cli_frame)

foreach(test ci/fastlock_test.cpp ci/summary_test.cpp docker/run_test.cpp src/runner/time_budget_test.cpp)
  list(APPEND tests ${PROJECT_SOURCE_DIR}/${test})
endforeach()
fastlock_add_host_tests(fastlock_cli_tests SOURCES ${tests} testing/sample_tree.cpp LIBRARIES fastlock_runner)
add_dependencies(fastlock_cli_tests fastlock_cli)
target_compile_definitions(fastlock_cli_tests PRIVATE
  FASTLOCK_PROGRAM="$<TARGET_FILE:fastlock_cli>" FASTLOCK_CTEST="${CMAKE_CTEST_COMMAND}")

# As in src/runner. So the names in different files' unnamed namespaces must differ.
set_target_properties(fastlock_cli fastlock_cli_frame fastlock_cli_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

include(install.cmake)
