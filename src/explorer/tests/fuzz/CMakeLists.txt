# A build of its own, with Clang and the sanitizers, which ci/fuzz configures.
cmake_minimum_required(VERSION 3.22)
project(fastlock_fuzz LANGUAGES C CXX)  # LLVM's package runs checks in C.
# In one link, LLVM's code would call this build's sanitized copies of its inline functions.
set(fastlock_shared_llvm ON)
include(../../dependencies.cmake)
add_subdirectory(../../../base base)

set(folders core isa program memory kernel machine search litmus)
list(TRANSFORM folders REPLACE ".+" "../../\\0/*.cpp")
file(GLOB engine CONFIGURE_DEPENDS ${folders})
list(FILTER engine EXCLUDE REGEX "(_test|/symbols)\\.cpp$")
add_executable(fuzz_readers fuzz_readers.cpp ../../replay/replay_file.cpp ${engine})
set_target_properties(fuzz_readers PROPERTIES CXX_STANDARD 20 UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
# The macros of <elf.h> break the headers of LLVM.
set_source_files_properties(../../isa/machine_code.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(fuzz_readers PRIVATE fastlock_base fastlock_llvm fastlock_unicorn nlohmann_json::nlohmann_json)
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_compile_options(fuzz_readers PRIVATE -g1 -D_GLIBCXX_ASSERTIONS ${sanitizers})
target_link_options(fuzz_readers PRIVATE ${sanitizers})
