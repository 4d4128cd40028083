# A user's C project, which never enables C++. It takes fastlock from the folder FASTLOCK_DIR, or else from a package.
cmake_minimum_required(VERSION 3.22)
project(user C)

if(FASTLOCK_DIR)
  add_subdirectory(${FASTLOCK_DIR} fastlock)
else()
  find_package(fastlock REQUIRED)
endif()

add_executable(user user.c)
target_link_libraries(user PRIVATE fastlock::fastlock)
target_compile_options(user PRIVATE -std=c11 -Wall -Wextra -Wpedantic -Werror)
