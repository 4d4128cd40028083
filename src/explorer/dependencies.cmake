# Finds the explorer's libraries, as the targets fastlock_unicorn, fastlock_llvm and nlohmann_json::nlohmann_json.
find_package(nlohmann_json 3.10 REQUIRED)

find_path(FASTLOCK_UNICORN_INCLUDE unicorn/unicorn.h)
find_library(FASTLOCK_UNICORN_LIBRARY unicorn)
if(NOT FASTLOCK_UNICORN_INCLUDE OR NOT FASTLOCK_UNICORN_LIBRARY)
  message(FATAL_ERROR "The explorer needs Unicorn 2 (Debian package libunicorn-dev).")
endif()
add_library(fastlock_unicorn INTERFACE)
target_include_directories(fastlock_unicorn SYSTEM INTERFACE ${FASTLOCK_UNICORN_INCLUDE})
target_link_libraries(fastlock_unicorn INTERFACE ${FASTLOCK_UNICORN_LIBRARY})

# LLVM's C++ interface changes with each release, so it must be this one.
find_path(FASTLOCK_LLVM_INCLUDE llvm/MC/TargetRegistry.h PATHS /usr/lib/llvm-14/include NO_DEFAULT_PATH)
find_library(FASTLOCK_LLVM_LIBRARY LLVM-14 HINTS /usr/lib/llvm-14/lib)
if(NOT FASTLOCK_LLVM_INCLUDE OR NOT FASTLOCK_LLVM_LIBRARY)
  message(FATAL_ERROR "The explorer needs LLVM 14 (Debian package llvm-14-dev). "
                      "Install it, or set -DFASTLOCK_LLVM_INCLUDE and -DFASTLOCK_LLVM_LIBRARY.")
endif()
add_library(fastlock_llvm INTERFACE)
target_include_directories(fastlock_llvm SYSTEM INTERFACE ${FASTLOCK_LLVM_INCLUDE})
target_link_libraries(fastlock_llvm INTERFACE ${FASTLOCK_LLVM_LIBRARY})
