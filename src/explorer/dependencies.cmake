# Finds the explorer's libraries, as the targets fastlock_unicorn, fastlock_llvm, fastlock_minizip and
# nlohmann_json::nlohmann_json.
#
# It prefers archives, because loading the shared libraries takes a third of the time to the first schedule.
find_package(nlohmann_json 3.10 REQUIRED)

find_path(FASTLOCK_UNICORN_INCLUDE unicorn/unicorn.h)
find_library(FASTLOCK_UNICORN_LIBRARY NAMES libunicorn.a unicorn)
if(NOT FASTLOCK_UNICORN_INCLUDE OR NOT FASTLOCK_UNICORN_LIBRARY)
  message(FATAL_ERROR "The explorer needs Unicorn 2 (Debian package libunicorn-dev).")
endif()
add_library(fastlock_unicorn INTERFACE)
target_include_directories(fastlock_unicorn SYSTEM INTERFACE ${FASTLOCK_UNICORN_INCLUDE})
target_link_libraries(fastlock_unicorn INTERFACE ${FASTLOCK_UNICORN_LIBRARY} m)

# LLVM's C++ interface changes with each release, so it must be this one. FASTLOCK_LLVM_INCLUDE may name its headers.
find_package(LLVM 14.0 CONFIG QUIET HINTS ${FASTLOCK_LLVM_INCLUDE}/.. /usr/lib/llvm-14)
if(NOT LLVM_FOUND)
  message(FATAL_ERROR "The explorer needs LLVM 14 (Debian package llvm-14-dev). "
                      "Install it, or set -DLLVM_DIR to the folder of its LLVMConfig.cmake.")
endif()
if(fastlock_shared_llvm)
  set(llvm_libraries LLVM)
elseif(LLVM_ENABLE_ZLIB AND NOT TARGET ZLIB::ZLIB)
  message(FATAL_ERROR "LLVM's archives need zlib (Debian package zlib1g-dev), which llvm-14-dev does not install.")
else()
  llvm_map_components_to_libnames(llvm_libraries Symbolize
    RISCVAsmParser RISCVDisassembler AArch64AsmParser AArch64Disassembler X86AsmParser X86Disassembler)
endif()
add_library(fastlock_llvm INTERFACE)
target_include_directories(fastlock_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(fastlock_llvm INTERFACE ${llvm_libraries})
# Debian's archives name Z3, which the explorer never calls, and need not load.
target_link_options(fastlock_llvm INTERFACE LINKER:--as-needed)

find_path(FASTLOCK_MINIZIP_INCLUDE minizip/unzip.h)
find_library(FASTLOCK_MINIZIP_LIBRARY NAMES libminizip.a minizip)
find_package(ZLIB)
if(NOT FASTLOCK_MINIZIP_INCLUDE OR NOT FASTLOCK_MINIZIP_LIBRARY OR NOT ZLIB_FOUND)
  message(FATAL_ERROR "The explorer needs minizip and zlib to read jars (Debian package libminizip-dev).")
endif()
add_library(fastlock_minizip INTERFACE)
target_include_directories(fastlock_minizip SYSTEM INTERFACE ${FASTLOCK_MINIZIP_INCLUDE})
target_link_libraries(fastlock_minizip INTERFACE ${FASTLOCK_MINIZIP_LIBRARY} ZLIB::ZLIB)
