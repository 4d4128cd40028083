# The programs that ci/bench runs. A project of its own, so that the matrix needs none of the peers.
cmake_minimum_required(VERSION 3.22)
project(fastlock_bench LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-O2 -g -Wall -Wextra -Wpedantic -Wshadow -Wconversion)
add_subdirectory(../.. fastlock)

add_executable(probe native/probe.cpp)
target_link_libraries(probe PRIVATE fastlock -static)
if(CMAKE_CROSSCOMPILING)
  return()
endif()

find_package(benchmark REQUIRED)
find_package(absl REQUIRED)
find_package(Boost REQUIRED CONFIG COMPONENTS fiber)
find_library(nsync_library nsync_cpp REQUIRED)

# Users of the library's headers that leave the choice of static or shared to the program.
add_library(headers INTERFACE)
target_include_directories(headers INTERFACE $<TARGET_PROPERTY:fastlock,INTERFACE_INCLUDE_DIRECTORIES>)

add_library(workloads OBJECT native/fibers.cpp native/main.cpp native/process.cpp)
# Otherwise an edit moves every later loop across cache lines, and changes its time.
target_compile_options(workloads PRIVATE -falign-functions=64 -falign-loops=64)
# The peers are shared libraries, and this is the cheapest call into one.
target_compile_options(workloads PRIVATE -fno-plt)
target_link_libraries(workloads PUBLIC headers benchmark::benchmark absl::synchronization Boost::fiber ${nsync_library})

add_library(fastlock_shared SHARED $<TARGET_OBJECTS:fastlock>)
fastlock_link_as_shared_library(fastlock_shared)

add_executable(lock-bench)
target_link_libraries(lock-bench PRIVATE workloads fastlock)
add_executable(lock-bench-shared)
target_link_libraries(lock-bench-shared PRIVATE workloads fastlock_shared)
