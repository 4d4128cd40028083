# The tests of the library's parts. conformance/ tests the library as a whole.
file(GLOB fastlock_unit_tests CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*_test.cpp)
fastlock_add_host_tests(fastlock_unit_tests SOURCES ${fastlock_unit_tests} LIBRARIES fastlock::fastlock)
