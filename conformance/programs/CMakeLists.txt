# Cases that need a program of their own: one that has yet to use the library, is written in C, loads it late,
# or must be optimised.
set(CMAKE_UNITY_BUILD OFF)

add_executable(startup startup_test.cpp)
target_link_libraries(startup PRIVATE conformance_harness fastlock_static_link)
target_precompile_headers(startup REUSE_FROM conformance_harness)
fastlock_add_matrix_tests(startup FORKS)

add_executable(static_lifetime static_lifetime.cpp)
target_link_libraries(static_lifetime PRIVATE conformance_adapter fastlock_static_link)
fastlock_add_matrix_tests(static_lifetime NAME ModesProcess.LocksWorkBeforeAndAfterMain)

add_executable(fibers fibers.cpp)
target_link_libraries(fibers PRIVATE fastlock::fastlock fastlock_static_link)
fastlock_add_matrix_tests(fibers NAME ModesProcess.AFiberThatHoldsNoLockMayChangeThread)
fastlock_add_matrix_tests(fibers MODES lightweight heavy NAME ModesProcess.AFiberKeepsItsHoldsInOptimisedCode ARGS known)

add_executable(c_interface c_interface.c)
target_link_libraries(c_interface PRIVATE fastlock::fastlock fastlock_static_link)
fastlock_add_matrix_tests(c_interface)

add_library(fastlock_shared SHARED $<TARGET_OBJECTS:fastlock>)
fastlock_link_as_shared_library(fastlock_shared)
add_library(plugin OBJECT plugin.cpp)
target_link_libraries(plugin PRIVATE fastlock::fastlock)
set_target_properties(plugin PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
foreach(name first_plugin second_plugin)
  add_library(${name} MODULE $<TARGET_OBJECTS:plugin>)
  target_link_libraries(${name} PRIVATE fastlock_shared)
endforeach()
add_executable(load_plugins load_plugins.cpp)
target_link_libraries(load_plugins PRIVATE ${CMAKE_DL_LIBS} Threads::Threads)
add_dependencies(load_plugins first_plugin second_plugin)
# Side by side, and found from the program's own place, so that the folder may be copied.
set_target_properties(fastlock_shared first_plugin second_plugin load_plugins PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} BUILD_RPATH_USE_ORIGIN ON)
fastlock_add_matrix_tests(load_plugins NAME ModesProcess.LocksWorkAcrossLibrariesThatAreLoadedAndUnloaded)

fastlock_share_standard_headers(static_lifetime fibers load_plugins)
