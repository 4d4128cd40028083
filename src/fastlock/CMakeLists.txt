# The library, fastlock::fastlock. It needs nothing but the compiler.
option(FASTLOCK_PORTABLE "Use arch/portable/ even where there is a hand-written fast path" OFF)
include(GNUInstallDirs)

# Each group is one object file, so a static program carries only the groups that it calls.
set(core_sources
  header_fields.cpp lock.cpp monitor_access.cpp ownership.cpp roots.cpp settings.cpp side_table.cpp stats.cpp wait.cpp
  legacy/stack_locking.cpp thread/fiber.cpp thread/fork.cpp thread/futex.cpp thread/interrupt.cpp thread/parker.cpp
  thread/thread_state.cpp)
set(dump_sources dump/deadlock.cpp dump/dump_text.cpp dump/thread_dump.cpp)
set(c_sources c/c_fiber.cpp c/c_header.cpp c/c_jit.cpp c/c_runtime.cpp c/c_status.cpp)
foreach(group core dump c)
  set_source_files_properties(${${group}_sources} PROPERTIES UNITY_GROUP ${group})
endforeach()

add_library(fastlock ${core_sources} ${dump_sources} ${c_sources})
add_library(fastlock::fastlock ALIAS fastlock)

# What a C program must link to use the static library.
set(cxx_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(FILTER cxx_runtime INCLUDE REGEX "^(stdc\\+\\+|c\\+\\+|m)$")
list(REMOVE_DUPLICATES cxx_runtime)

target_include_directories(fastlock PRIVATE . PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/arch>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_definitions(fastlock PUBLIC $<$<BOOL:${FASTLOCK_PORTABLE}>:FASTLOCK_PORTABLE>)
# CMake refuses a C++ feature in a parent project that has only C.
target_compile_features(fastlock PRIVATE cxx_std_20 INTERFACE $<$<NOT:$<STREQUAL:$<CXX_COMPILER_ID>,>>:cxx_std_20>)
# The gdb extension finds the library's tables through its debug information. The library throws, whatever the caller does.
target_compile_options(fastlock PRIVATE -g -fexceptions)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # The first warns of every fence. The second misfires on thread-local variables: see arch/portable/fast_path.hpp.
  target_compile_options(fastlock PRIVATE -Wno-tsan -fno-sanitize=null)
endif()
target_link_libraries(fastlock PUBLIC -pthread)
set_target_properties(fastlock PROPERTIES
  UNITY_BUILD ON  # The slow path's steps inline across files, and the build takes a quarter of the time.
  UNITY_BUILD_MODE GROUP
  POSITION_INDEPENDENT_CODE ON
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION})  # The inline fast path is part of the caller, so no two releases share an ABI.

# A thread's exit calls into the library, so it must stay loaded. That holds for a shared object that contains it, too.
function(fastlock_link_as_shared_library target)
  set(exports ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/package/exports.map)
  target_link_options(${target} PRIVATE LINKER:-z,nodelete LINKER:--version-script=${exports})
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${exports})
endfunction()

get_target_property(library_type fastlock TYPE)
if(library_type STREQUAL SHARED_LIBRARY)
  fastlock_link_as_shared_library(fastlock)
  set(pc_runtime "")
else()
  target_link_options(fastlock INTERFACE
    $<$<IN_LIST:$<TARGET_PROPERTY:TYPE>,SHARED_LIBRARY$<SEMICOLON>MODULE_LIBRARY>:LINKER:-z,nodelete>)
  foreach(library IN LISTS cxx_runtime)
    target_link_libraries(fastlock INTERFACE $<$<LINK_LANGUAGE:C>:${library}>)
    string(APPEND pc_runtime " -l${library}")
  endforeach()
  string(APPEND pc_runtime " -pthread -Wl,-z,nodelete")
endif()

option(FASTLOCK_INSTALL "Install the library with the project that includes it" ${PROJECT_IS_TOP_LEVEL})
if(FASTLOCK_INSTALL)
  include(package/install.cmake)
endif()
