# The example needs Boost.Fiber, so it is built for the host alone, and is a host test.
find_package(Boost QUIET CONFIG COMPONENTS fiber)
if(TARGET Boost::fiber)
  add_executable(many_fibers many_fibers.cpp)
  target_link_libraries(many_fibers PRIVATE fastlock::fastlock Boost::fiber)
  add_test(NAME host.Example.RunsManyFibers COMMAND many_fibers)
else()
  add_test(NAME host.Example.RunsManyFibers
           COMMAND sh -c "echo 'Boost.Fiber is missing (Debian package libboost-fiber-dev)'; exit \${FASTLOCK_NO_SKIP:-77}")
endif()
set_tests_properties(host.Example.RunsManyFibers PROPERTIES LABELS host TIMEOUT 300 SKIP_RETURN_CODE 77)
