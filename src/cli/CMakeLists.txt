# The fastlock command. Each source file here that defines a Subcommand adds one: see subcommand.hpp.
find_package(CLI11 2.1 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
file(GLOB tests CONFIGURE_DEPENDS *_test.cpp)
list(REMOVE_ITEM sources ${tests})

add_executable(fastlock_cli ${sources})
set_target_properties(fastlock_cli PROPERTIES OUTPUT_NAME fastlock RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_link_libraries(fastlock_cli PRIVATE fastlock_runner CLI11::CLI11)
target_precompile_headers(fastlock_cli REUSE_FROM fastlock_runner)
set_source_files_properties(main.cpp PROPERTIES COMPILE_DEFINITIONS FASTLOCK_VERSION="${PROJECT_VERSION}")

fastlock_add_host_tests(fastlock_cli_tests SOURCES ${tests} testing/sample_tree.cpp LIBRARIES fastlock_runner)
add_dependencies(fastlock_cli_tests fastlock_cli)
set_source_files_properties(testing/sample_tree.cpp PROPERTIES COMPILE_DEFINITIONS
  "FASTLOCK_PROGRAM=\"$<TARGET_FILE:fastlock_cli>\";FASTLOCK_CTEST=\"${CMAKE_CTEST_COMMAND}\"")
