# The tests of the library's parts. conformance/ tests the library as a whole.
file(GLOB_RECURSE fastlock_unit_tests CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*_test.cpp)
fastlock_add_host_tests(fastlock_unit_tests SOURCES ${fastlock_unit_tests} LIBRARIES fastlock::fastlock)
target_include_directories(fastlock_unit_tests PRIVATE ${CMAKE_CURRENT_LIST_DIR})
set_target_properties(fastlock_unit_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

# The packaging tests build these outside the tree. This target, never built, gives clang-tidy their flags.
add_library(fastlock_user_programs OBJECT EXCLUDE_FROM_ALL
  ${CMAKE_CURRENT_LIST_DIR}/package/test/c/user.c ${CMAKE_CURRENT_LIST_DIR}/package/test/cxx/user.cpp)
target_link_libraries(fastlock_user_programs PRIVATE fastlock::fastlock)
