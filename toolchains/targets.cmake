# Reads targets.txt, and works out how this host builds and runs each target.
#
# Sets fastlock_all_targets and fastlock_default_targets, and for each target T:
#   T_cpu, T_port, T_sanitizers, T_atomics   its columns, empty where the table has a dash
#   T_build      the first target that has the same binaries
#   T_toolchain  its toolchain file, or empty if the host's compiler serves
#   T_compiler   its C++ compiler
#   T_package    the Debian package of that compiler
#   T_emulator   the command that runs its programs, or empty if they run natively

# In a function, so that the toolchain file's variables stay out of the caller's scope.
function(fastlock_read_toolchain file compiler_out emulator_out)
  include(${file})
  set(${compiler_out} ${CMAKE_CXX_COMPILER} PARENT_SCOPE)
  set(${emulator_out} ${CMAKE_CROSSCOMPILING_EMULATOR} PARENT_SCOPE)
endfunction()

function(fastlock_read_target row)
  string(REGEX MATCHALL "[^ \t\r]+" columns "${row}")
  list(LENGTH columns count)
  if(NOT count EQUAL 7)
    message(FATAL_ERROR "toolchains/targets.txt: a row needs 7 columns, and this one has ${count}: ${row}")
  endif()
  list(TRANSFORM columns REPLACE "^-$" "")
  list(POP_FRONT columns name cpu port sanitizers atomics qemu_cpu default)

  if(cpu STREQUAL "host")
    set(cpu ${CMAKE_HOST_SYSTEM_PROCESSOR})
  endif()
  set(toolchain ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${cpu}.cmake)
  if(cpu STREQUAL CMAKE_HOST_SYSTEM_PROCESSOR)
    set(toolchain "")
    set(compiler ${CMAKE_CXX_COMPILER})
    set(package g++)
    set(emulator "")
    file(STRINGS /proc/cpuinfo host_has_lse REGEX "^Features.* atomics( |$)")
    if(atomics STREQUAL "lse" AND NOT host_has_lse)
      set(emulator qemu-${cpu})
    endif()
  else()
    fastlock_read_toolchain(${toolchain} compiler emulator)
    string(REGEX REPLACE "^(.*)-g\\+\\+$" "g++-\\1" package ${compiler})
    string(REPLACE "_" "-" package ${package})
  endif()
  if(emulator AND qemu_cpu)
    list(APPEND emulator -cpu ${qemu_cpu})
  endif()

  set(build ${name})
  foreach(other IN LISTS fastlock_all_targets)
    if("${cpu} ${port} ${sanitizers}" STREQUAL "${${other}_cpu} ${${other}_port} ${${other}_sanitizers}")
      set(build ${${other}_build})
    endif()
  endforeach()

  foreach(field cpu port sanitizers atomics build toolchain compiler package emulator)
    set(${name}_${field} "${${field}}" PARENT_SCOPE)
  endforeach()
  set(fastlock_all_targets ${fastlock_all_targets} ${name} PARENT_SCOPE)
  if(default)
    set(fastlock_default_targets ${fastlock_default_targets} ${name} PARENT_SCOPE)
  endif()
endfunction()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/targets.txt)
file(STRINGS ${CMAKE_CURRENT_LIST_DIR}/targets.txt fastlock_rows REGEX "^[ \t]*[^# \t]")
foreach(row IN LISTS fastlock_rows)
  fastlock_read_target("${row}")
endforeach()

set(fastlock_modes lightweight legacy heavy)
set(fastlock_suites recursion inflation contention hash wait deflation modes misuse stress)
