# Runs other people's locks through the suites. It is a project of its own, as a user's is: docs/other-locks.md.
cmake_minimum_required(VERSION 3.22)
project(fastlock_peers C CXX)
add_subdirectory(../.. fastlock EXCLUDE_FROM_ALL)

fastlock_test_lock(standard ADAPTER standard.hpp SUPPORTS recursion timed wait)
fastlock_test_lock(pthread C_FUNCTIONS SOURCES pthread.c)

find_package(JNI QUIET)
if(JAVA_INCLUDE_PATH AND JAVA_JVM_LIBRARY)
  fastlock_test_lock(hotspot ADAPTER hotspot.hpp SOURCES hotspot.cpp default_vm.cpp NATIVE_ONLY
    SUPPORTS recursion wait interrupt hash misuse attach
    INCLUDE_DIRECTORIES ${JAVA_INCLUDE_PATH} ${JAVA_INCLUDE_PATH2} LIBRARIES ${JAVA_JVM_LIBRARY})
else()
  message(WARNING "There is no JDK (Debian package default-jdk-headless), so HotSpot is left out.")
endif()
