# A build of its own, with Clang and the sanitizers, which ci/fuzz configures.
cmake_minimum_required(VERSION 3.22)
project(fastlock_fuzz LANGUAGES C CXX)  # LLVM's package runs checks in C.
# In one link, LLVM's code would call this build's sanitized copies of its inline functions.
set(fastlock_shared_llvm ON)
include(../../dependencies.cmake)
if(fastlock_explorer_lacks)
  list(JOIN fastlock_explorer_lacks ", " lacks)
  message(FATAL_ERROR "The fuzzers need: ${lacks}.")
endif()
add_subdirectory(../../../base base)

set(folders core isa files program memory kernel kernel/io kernel/signals machine machine/* search search/* litmus)
list(TRANSFORM folders REPLACE ".+" "../../\\0/*.cpp")
file(GLOB engine CONFIGURE_DEPENDS ${folders})
list(FILTER engine EXCLUDE REGEX "(_test|/symbols|/variables|/near_translations)\\.cpp$")
add_executable(fuzz_readers fuzz_readers.cpp ../../replay/replay_file.cpp ../../replay/pack.cpp
               ../../replay/saved_files.cpp ../../debugger/packets.cpp ../../jcstress/class_file.cpp ${engine})
set_target_properties(fuzz_readers PROPERTIES CXX_STANDARD 20 UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
# Each folder is one unit. The macros of <elf.h> would break the headers of LLVM.
list(FILTER engine EXCLUDE REGEX "/machine_code\\.cpp$")
foreach(source IN LISTS engine)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME group)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
endforeach()

add_library(symbols STATIC ../../program/symbols.cpp ../../program/variables.cpp)
set_target_properties(symbols PROPERTIES CXX_STANDARD 17)
target_include_directories(symbols PRIVATE ../../..)
target_link_libraries(symbols PRIVATE fastlock_llvm)
target_link_libraries(fuzz_readers PRIVATE symbols fastlock_base fastlock_llvm fastlock_unicorn nlohmann_json::nlohmann_json)
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_compile_options(fuzz_readers PRIVATE -g1 -D_GLIBCXX_ASSERTIONS ${sanitizers})
target_link_options(fuzz_readers PRIVATE ${sanitizers})
