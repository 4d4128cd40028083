# The test programs, built for each architecture whose compiler this build has.
#
# Sets guest_architectures in the parent. The programs are ${CMAKE_CURRENT_BINARY_DIR}/<architecture>/<name>.
set(guest_architectures "")
set(programs "")
set(library_headers ${PROJECT_SOURCE_DIR}/src/fastlock/include)

function(add_guest name source)
  set(program ${CMAKE_CURRENT_BINARY_DIR}/${cpu}/${name})
  # The C++ driver builds C too, so that an architecture needs only the one compiler that the matrix names.
  # Ubuntu fortifies by default, which would turn some of the planted faults into others.
  add_custom_command(OUTPUT ${program} DEPENDS ${source} guest.h probe.h VERBATIM
    COMMAND ${${target}_compiler} -O2 -g -fno-ipa-icf -Wall -Wextra -D_GNU_SOURCE -U_FORTIFY_SOURCE -pthread ${link_options} ${werror} ${ARGN}
            ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${program} -lm)
  set(programs ${programs} ${program} PARENT_SCOPE)
endfunction()

if(FASTLOCK_WERROR)
  set(werror -Werror)
endif()
foreach(target IN LISTS FASTLOCK_TARGETS)
  set(cpu ${${target}_cpu})
  if(cpu IN_LIST guest_architectures OR NOT cpu MATCHES "^(x86_64|aarch64|riscv64)$")
    continue()
  endif()
  list(APPEND guest_architectures ${cpu})
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${cpu})
  set(link_options "")
  if(cpu STREQUAL "riscv64")
    set(link_options -Wl,--no-relax)  # Relaxing takes most of the link's time.
  endif()
  foreach(name ordering pthreads endings runtime causes crowds)
    add_guest(${name} ${name}.c -static -x c)
  endforeach()
  # These sources have relative paths, so that a test can give the audit an edited copy.
  set(relative -fdebug-prefix-map=${CMAKE_CURRENT_SOURCE_DIR}/audit=. -fdebug-prefix-map=${CMAKE_CURRENT_BINARY_DIR}=.)
  add_guest(barriers audit/barriers.c -static -x c ${relative})
  add_guest(rare_barriers audit/rare_barriers.c -static -x c ${relative})
  add_guest(generated audit/generated.c -static -x c ${relative})
  if(cpu STREQUAL "aarch64")
    add_guest(four_locks ../bench/four_locks.c -static -x c)
  endif()
  if(cpu STREQUAL "riscv64")
    add_guest(lone_bits audit/lone_bits.c -static -x c ${relative})
  endif()
  # The macros of this architecture's <asm/unistd.h>, for the test of the system calls' numbers.
  set(macros ${CMAKE_CURRENT_BINARY_DIR}/${cpu}/unistd.macros)
  add_custom_command(OUTPUT ${macros} VERBATIM
    COMMAND ${${target}_compiler} -E -dM -include asm/unistd.h -x c /dev/null -o ${macros})
  list(APPEND programs ${macros})
  add_guest(standard_library standard_library.cpp -static -std=c++20)
  add_guest(named_memory named_memory.cpp -static -std=c++20)
  add_guest(freed freed.c -static -x c)
  add_guest(own_allocator own_allocator.c -static -x c -fno-builtin)
  add_guest(races races.c -static -x c -Wno-unused-result -I${library_headers})
  add_guest(small search/small.c -static -x c -I${library_headers})
  add_guest(reductions search/reductions.c -static -x c)
  add_guest(gaps search/gaps.c -static -x c)
  # These are dynamic. The C++ driver would make each load its library.
  set(link_options ${link_options} -Wl,--as-needed)
  foreach(name probe_threads probe_files probe_signals plugin_user)
    add_guest(${name} ${name}.c -x c)
  endforeach()
  add_guest(debugged debugged.c -x c -O0)
  add_guest(freed_dynamic freed.c -x c)
  add_guest(pthreads_dynamic pthreads.c -x c)
  add_guest(plugin.so plugin.c -x c -shared -fPIC)
  add_guest(incomplete.so plugin.c -x c -shared -fPIC -DINCOMPLETE -Wl,-z,lazy)
  if(cpu STREQUAL "x86_64")
    add_guest(x86_instructions x86_instructions.c -static -x c)
  else()
    add_guest(extrema extrema.c -static -x c)
  endif()
  if(NOT cpu STREQUAL "riscv64")  # GCC 12 and glibc 2.36 cannot link a static PIE there.
    add_guest(static_pie runtime.c -static-pie -fPIE -x c)
  endif()
endforeach()
message(STATUS "The explorer's tests run programs for: ${guest_architectures}")
add_custom_target(fastlock_explorer_guests DEPENDS ${programs})
set(guest_architectures ${guest_architectures} PARENT_SCOPE)

# For the host alone, since the cross compilers have no GoogleTest.
add_executable(fastlock_explorer_google_tests google_tests.cpp)
target_link_libraries(fastlock_explorer_google_tests PRIVATE fastlock_gtest)
target_include_directories(fastlock_explorer_google_tests PRIVATE ${library_headers})
target_compile_options(fastlock_explorer_google_tests PRIVATE -O0 -g1)
add_dependencies(fastlock_explorer_guests fastlock_explorer_google_tests)

# Never built: it puts these sources in compile_commands.json, for clang-tidy.
add_library(fastlock_explorer_guest_sources OBJECT EXCLUDE_FROM_ALL ordering.c pthreads.c endings.c runtime.c
  races.c probe_threads.c probe_files.c probe_signals.c plugin.c plugin_user.c standard_library.cpp
  causes.c crowds.c debugged.c freed.c own_allocator.c named_memory.cpp
  search/small.c search/reductions.c search/gaps.c audit/barriers.c audit/rare_barriers.c audit/generated.c ../bench/four_locks.c)
target_include_directories(fastlock_explorer_guest_sources PRIVATE ${library_headers})
target_compile_definitions(fastlock_explorer_guest_sources PRIVATE _GNU_SOURCE)
set_target_properties(fastlock_explorer_guest_sources PROPERTIES UNITY_BUILD OFF)
