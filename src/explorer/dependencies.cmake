# Finds the explorer's libraries, as the targets fastlock_unicorn, fastlock_llvm and nlohmann_json::nlohmann_json.
find_package(nlohmann_json 3.10 REQUIRED)

# Loading the shared libraries takes a third of the time to the first schedule. So this links the ARCHIVES beside one
# instead, if they and the libraries that they NEED are all there, and fastlock_shared_dependencies is not set.
function(fastlock_link_archives target shared)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "ARCHIVES;NEED")
  get_filename_component(directory ${shared} DIRECTORY)
  list(TRANSFORM arg_ARCHIVES REPLACE ".+" "${directory}/lib\\0.a" OUTPUT_VARIABLE files)
  foreach(name IN LISTS arg_NEED)
    find_library(found_${name} ${name} NO_CACHE)
    list(APPEND files ${found_${name}})
  endforeach()
  foreach(file IN LISTS files)
    if(fastlock_shared_dependencies OR NOT EXISTS ${file})
      set(files ${shared})
    endif()
  endforeach()
  target_link_libraries(${target} INTERFACE ${files})
endfunction()

find_path(FASTLOCK_UNICORN_INCLUDE unicorn/unicorn.h)
find_library(FASTLOCK_UNICORN_LIBRARY unicorn)
if(NOT FASTLOCK_UNICORN_INCLUDE OR NOT FASTLOCK_UNICORN_LIBRARY)
  message(FATAL_ERROR "The explorer needs Unicorn 2 (Debian package libunicorn-dev).")
endif()
add_library(fastlock_unicorn INTERFACE)
target_include_directories(fastlock_unicorn SYSTEM INTERFACE ${FASTLOCK_UNICORN_INCLUDE})
fastlock_link_archives(fastlock_unicorn ${FASTLOCK_UNICORN_LIBRARY} ARCHIVES unicorn NEED m)

# LLVM's C++ interface changes with each release, so it must be this one.
find_path(FASTLOCK_LLVM_INCLUDE llvm/MC/TargetRegistry.h PATHS /usr/lib/llvm-14/include NO_DEFAULT_PATH)
find_library(FASTLOCK_LLVM_LIBRARY LLVM-14 HINTS /usr/lib/llvm-14/lib)
if(NOT FASTLOCK_LLVM_INCLUDE OR NOT FASTLOCK_LLVM_LIBRARY)
  message(FATAL_ERROR "The explorer needs LLVM 14 (Debian package llvm-14-dev). "
                      "Install it, or set -DFASTLOCK_LLVM_INCLUDE and -DFASTLOCK_LLVM_LIBRARY.")
endif()
add_library(fastlock_llvm INTERFACE)
target_include_directories(fastlock_llvm SYSTEM INTERFACE ${FASTLOCK_LLVM_INCLUDE})
set(llvm_parts
  RISCVAsmParser RISCVDisassembler RISCVDesc RISCVInfo
  AArch64AsmParser AArch64Disassembler AArch64Desc AArch64Utils AArch64Info
  X86AsmParser X86Disassembler X86Desc X86Info
  MCDisassembler Symbolize DebugInfoPDB DebugInfoMSF DebugInfoDWARF Object TextAPI MCParser MC DebugInfoCodeView
  BitReader Core Remarks BitstreamReader BinaryFormat Support Demangle)
list(TRANSFORM llvm_parts PREPEND LLVM)
fastlock_link_archives(fastlock_llvm ${FASTLOCK_LLVM_LIBRARY} ARCHIVES ${llvm_parts} NEED z tinfo)
