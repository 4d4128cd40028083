# Finds the explorer's libraries, as the targets fastlock_unicorn, fastlock_llvm, fastlock_minizip and
# nlohmann_json::nlohmann_json. It never stops CMake: the cache variable fastlock_explorer_lacks lists what is missing,
# and the targets exist only if that list is empty.
#
# It prefers archives, because loading the shared libraries takes a third of the time to the first schedule.
set(lacks "")

find_package(nlohmann_json 3.10 QUIET)
if(NOT nlohmann_json_FOUND)
  list(APPEND lacks "nlohmann-json 3.10 or later (package nlohmann-json3-dev)")
endif()

find_path(FASTLOCK_UNICORN_INCLUDE unicorn/unicorn.h)
find_library(FASTLOCK_UNICORN_LIBRARY NAMES libunicorn.a unicorn)
set(unicorn_major "")
if(EXISTS "${FASTLOCK_UNICORN_INCLUDE}/unicorn/unicorn.h")
  file(STRINGS "${FASTLOCK_UNICORN_INCLUDE}/unicorn/unicorn.h" unicorn_major REGEX "^#define UC_API_MAJOR 2")
endif()
if(NOT unicorn_major OR NOT EXISTS "${FASTLOCK_UNICORN_LIBRARY}")
  list(APPEND lacks "Unicorn 2 (package libunicorn-dev)")
endif()

# LLVM's C++ interface changes with each release, and its package accepts only an exact version. LLVM_DIR may name the
# folder of an LLVMConfig.cmake, or FASTLOCK_LLVM_INCLUDE that of its headers.
set(llvm_versions 14.0 15.0 16.0 17.0 18.1 19.1)
if(FASTLOCK_LLVM_INCLUDE)
  list(APPEND llvm_named "${FASTLOCK_LLVM_INCLUDE}/..")
endif()
if(LLVM_DIR)
  list(APPEND llvm_named "${LLVM_DIR}")
endif()
foreach(version IN LISTS llvm_versions)
  if(llvm_named AND NOT LLVM_FOUND)
    find_package(LLVM ${version} CONFIG QUIET HINTS ${llvm_named} NO_DEFAULT_PATH)
  endif()
endforeach()
foreach(version IN LISTS llvm_versions)
  string(REGEX MATCH "^[0-9]+" major ${version})
  if(NOT LLVM_FOUND)
    find_package(LLVM ${version} CONFIG QUIET HINTS /usr/lib/llvm-${major})
  endif()
endforeach()
if(NOT LLVM_FOUND)
  list(APPEND lacks "LLVM 14 to 19 (package llvm-dev)")
elseif(NOT fastlock_shared_llvm AND LLVM_ENABLE_ZSTD AND NOT TARGET zstd::libzstd_shared AND NOT TARGET zstd::libzstd_static)
  list(APPEND lacks "zstd, for LLVM (package libzstd-dev)")
endif()

find_package(ZLIB QUIET)
if(NOT ZLIB_FOUND)
  list(APPEND lacks "zlib (package zlib1g-dev)")
endif()

find_path(FASTLOCK_MINIZIP_INCLUDE minizip/unzip.h)
find_library(FASTLOCK_MINIZIP_LIBRARY NAMES libminizip.a minizip)
if(NOT EXISTS "${FASTLOCK_MINIZIP_INCLUDE}" OR NOT EXISTS "${FASTLOCK_MINIZIP_LIBRARY}")
  list(APPEND lacks "minizip (package libminizip-dev)")
endif()

set(fastlock_explorer_lacks "${lacks}" CACHE INTERNAL "The libraries without which the explorer is not built")
if(fastlock_explorer_lacks)
  return()
endif()

add_library(fastlock_unicorn INTERFACE)
target_include_directories(fastlock_unicorn SYSTEM INTERFACE ${FASTLOCK_UNICORN_INCLUDE})
target_link_libraries(fastlock_unicorn INTERFACE ${FASTLOCK_UNICORN_LIBRARY} m)

if(fastlock_shared_llvm OR NOT TARGET LLVMSymbolize)
  set(llvm_libraries LLVM)
else()
  llvm_map_components_to_libnames(llvm_libraries Symbolize
    RISCVAsmParser RISCVDisassembler AArch64AsmParser AArch64Disassembler X86AsmParser X86Disassembler)
endif()
add_library(fastlock_llvm INTERFACE)
target_include_directories(fastlock_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(fastlock_llvm INTERFACE ${llvm_libraries})
# Debian's archives name Z3, which the explorer never calls, and need not load.
target_link_options(fastlock_llvm INTERFACE LINKER:--as-needed)

add_library(fastlock_minizip INTERFACE)
target_include_directories(fastlock_minizip SYSTEM INTERFACE ${FASTLOCK_MINIZIP_INCLUDE})
target_link_libraries(fastlock_minizip INTERFACE ${FASTLOCK_MINIZIP_LIBRARY} ZLIB::ZLIB)
