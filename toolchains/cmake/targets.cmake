# Reads targets.txt, and works out how this host builds and runs each target.
#
# Sets fastlock_all_targets and fastlock_default_targets, and for each target T:
#   T_cpu, T_port, T_sanitizers, T_atomics   its columns, empty where the table has a dash
#   T_only_scenarios  whether it has only the suites stress and explore
#   T_build      the first target that has the same binaries
#   T_toolchain  its toolchain file, or empty if the host's compiler serves
#   T_compiler   its C++ compiler
#   T_package    the Debian package of that compiler
#   T_emulator   the command that runs its programs, or empty if they run natively
#   T_explorable whether the explorer can run its programs
#   T_modes      its rows in the matrix, and T_explored those that have the suite `explore`
#   T_suites     its columns in the matrix
#   T_has_locks  whether its binaries include the suites of a project's lock

# In a function, so that the toolchain file's variables stay out of the caller's scope.
function(fastlock_read_toolchain file compiler_out emulator_out)
  include(${file})
  set(${compiler_out} ${CMAKE_CXX_COMPILER} PARENT_SCOPE)
  set(${emulator_out} ${CMAKE_CROSSCOMPILING_EMULATOR} PARENT_SCOPE)
endfunction()

function(fastlock_read_target row)
  string(REGEX MATCHALL "[^ \t\r]+" columns "${row}")
  list(LENGTH columns count)
  if(NOT count EQUAL 7 AND NOT (count EQUAL 8 AND columns MATCHES ";scenarios$"))
    message(FATAL_ERROR "toolchains/targets.txt: a row needs 7 columns, and may add `scenarios`. This one has ${count}: ${row}")
  endif()
  list(TRANSFORM columns REPLACE "^-$" "")
  list(POP_FRONT columns name cpu port sanitizers atomics qemu_cpu default only_scenarios)
  if(NOT default MATCHES "^(yes|no)$")
    message(FATAL_ERROR "toolchains/targets.txt: the column `default` must be yes or no, not '${default}': ${row}")
  endif()

  if(cpu STREQUAL "host")
    set(cpu ${CMAKE_HOST_SYSTEM_PROCESSOR})
  endif()
  cmake_path(SET toolchain NORMALIZE ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../${cpu}.cmake)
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
    if("${cpu} ${port} ${sanitizers} ${only_scenarios}" STREQUAL
       "${${other}_cpu} ${${other}_port} ${${other}_sanitizers} ${${other}_only_scenarios}")
      set(build ${${other}_build})
    endif()
  endforeach()

  set(explorable FALSE)
  if(cpu MATCHES "^(x86_64|aarch64|riscv64)$" AND NOT sanitizers)
    set(explorable TRUE)
  endif()

  foreach(field cpu port sanitizers atomics build toolchain compiler package emulator explorable only_scenarios)
    set(${name}_${field} "${${field}}" PARENT_SCOPE)
  endforeach()
  set(fastlock_all_targets ${fastlock_all_targets} ${name} PARENT_SCOPE)
  if(default)
    set(fastlock_default_targets ${fastlock_default_targets} ${name} PARENT_SCOPE)
  endif()
endfunction()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/../targets.txt)
file(STRINGS ${CMAKE_CURRENT_LIST_DIR}/../targets.txt fastlock_rows ENCODING UTF-8 REGEX "^[ \t]*[^# \t]")
foreach(row IN LISTS fastlock_rows)
  fastlock_read_target("${row}")
endforeach()

set(fastlock_modes lightweight legacy heavy)
set(fastlock_suites recursion inflation contention hash wait deflation modes misuse stress explore)
set(fastlock_state_suites inflation deflation)  # Another lock has these only from tests of its own.
set(fastlock_project ${PROJECT_SOURCE_DIR})

# In a project's matrix, its locks, or their variants, and its test programs take the place of the modes.
if(FASTLOCK_LOCKS)
  include(${FASTLOCK_LOCKS})
  set(fastlock_modes "")
  set(fastlock_absent_suites ${fastlock_state_suites})
  foreach(lock IN LISTS fastlock_locks)
    foreach(row IN LISTS lock_${lock}_ROWS)
      list(APPEND fastlock_modes ${row})
      set(lock_of_${row} ${lock})
    endforeach()
    list(REMOVE_ITEM fastlock_absent_suites "" ${lock_${lock}_OWN_SUITES})
  endforeach()
  list(REMOVE_ITEM fastlock_suites "" ${fastlock_absent_suites})
  if(fastlock_locks STREQUAL "")
    set(fastlock_suites explore)
  endif()
  if(NOT fastlock_programs STREQUAL "")
    list(APPEND fastlock_modes ${fastlock_programs})
    list(INSERT fastlock_suites -1 run)
  endif()
  set(fastlock_default_targets "")
endif()

foreach(target IN LISTS fastlock_all_targets)
  set(${target}_suites ${fastlock_suites})
  if(${target}_only_scenarios)
    set(${target}_suites stress explore)
  endif()
  set(${target}_modes "")
  set(${target}_explored "")
  foreach(mode IN LISTS fastlock_modes)
    set(lock "${lock_of_${mode}}")
    set(own_targets ${lock_${lock}_TARGETS} ${program_${mode}_TARGETS})
    if(FASTLOCK_LOCKS AND (NOT target IN_LIST own_targets OR (lock_${lock}_NATIVE_ONLY AND ${target}_emulator)
                           OR (fastlock_wanted_targets AND NOT target IN_LIST fastlock_wanted_targets)))
      continue()
    endif()
    list(APPEND ${target}_modes ${mode})
    if(NOT lock STREQUAL "")
      set(${${target}_build}_has_locks TRUE)
    endif()
    # The portable port is explored on one weak CPU, by a target that is there for that alone.
    if(${target}_explorable AND (NOT ${target}_port STREQUAL "portable" OR ${target}_only_scenarios)
       AND NOT lock_${lock}_NATIVE_ONLY AND NOT lock_${lock}_SYSROOT)
      list(APPEND ${target}_explored ${mode})
    endif()
  endforeach()
  if(FASTLOCK_LOCKS AND ${target}_modes)
    list(APPEND fastlock_default_targets ${target})
  endif()
endforeach()
