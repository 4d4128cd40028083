# In a project's matrix: builds the project itself for one set of binaries, in targets/<build>/project. There
# cross_build.cmake is at work, and reads the plan that is written here.
if(NOT FASTLOCK_TARGETS)
  message(WARNING "The matrix is empty, because FASTLOCK_TARGETS names none of the TARGETS of the project's calls.")
endif()

function(fastlock_write_project_plan build file)
  set(targets "")
  set(programs "")
  set(locks "")
  foreach(target IN LISTS fastlock_all_targets)
    if(${target}_build STREQUAL build AND ${target}_modes)
      list(APPEND targets ${target})
      foreach(field modes explored suites emulator atomics)
        string(APPEND text "set(${target}_${field} [==[${${target}_${field}}]==])\n")
      endforeach()
      foreach(mode IN LISTS ${target}_modes)
        if(mode IN_LIST fastlock_programs)
          list(APPEND programs ${mode})
        elseif(lock_${lock_of_${mode}}_LIBRARY_TARGETS)
          list(APPEND locks ${lock_of_${mode}})
          string(APPEND text "set(libraries_of_${lock_of_${mode}} [==[${lock_${lock_of_${mode}}_LIBRARY_TARGETS}]==])\n")
        endif()
      endforeach()
    endif()
  endforeach()
  set(sanitizers ${${build}_sanitizers})
  file(CONFIGURE OUTPUT ${file} @ONLY CONTENT [[
set(build @build@)
set(sanitizers "@sanitizers@")
set(targets "@targets@")
set(programs "@programs@")
set(locks "@locks@")
set(fastlock [==[@PROJECT_BINARY_DIR@/bin/fastlock]==])
set(timeout @FASTLOCK_TEST_TIMEOUT@)
@text@]])
  set(project_is_needed "${programs}${locks}" PARENT_SCOPE)
endfunction()

function(fastlock_add_project_build build folder plan)
  set(settings ${PROJECT_BINARY_DIR}/native_settings.cmake)
  set(options -DCMAKE_C_COMPILER=${CMAKE_C_COMPILER} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER})
  if(${build}_toolchain)
    set(settings ${PROJECT_BINARY_DIR}/cross_settings.cmake)
    set(options --toolchain ${${build}_toolchain})
  endif()
  if(${build}_port STREQUAL "portable")
    list(APPEND options -DFASTLOCK_PORTABLE=ON)
  endif()
  string(REPLACE "<cpu>" ${${build}_cpu} own_options "${fastlock_project_arguments}")
  # The matrix's own, such as ccache, unless the project has others.
  file(CONFIGURE OUTPUT ${folder}/launchers.cmake @ONLY CONTENT [[
set(CMAKE_C_COMPILER_LAUNCHER [==[@CMAKE_C_COMPILER_LAUNCHER@]==] CACHE STRING "")
set(CMAKE_CXX_COMPILER_LAUNCHER [==[@CMAKE_CXX_COMPILER_LAUNCHER@]==] CACHE STRING "")
]])
  # With a new cache, so that a setting which the project's own cache has lost is gone here too.
  add_custom_command(OUTPUT ${folder}/configured
    COMMAND ${CMAKE_COMMAND} -E rm -f ${folder}/CMakeCache.txt
    COMMAND ${CMAKE_COMMAND} -S ${fastlock_project} -B ${folder} -G ${CMAKE_GENERATOR} -C ${settings}
            -C ${folder}/launchers.cmake ${options}
            -DFASTLOCK_PROJECT_PLAN=${plan} -DCMAKE_PROJECT_INCLUDE=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/cross_build.cmake
            -DFASTLOCK_GOOGLETEST_DIR=${FASTLOCK_GOOGLETEST_DIR} -DCMAKE_SKIP_INSTALL_RULES=ON
            -DCMAKE_GTEST_DISCOVER_TESTS_DISCOVERY_MODE=PRE_TEST --log-level=WARNING --no-warn-unused-cli -Wno-dev ${own_options}
    COMMAND ${CMAKE_COMMAND} -E touch ${folder}/configured
    DEPENDS ${settings} ${folder}/launchers.cmake ${plan}
    COMMENT "Configuring the project for ${build}"
    VERBATIM)
  set(make ${CMAKE_COMMAND} --build ${folder} --target fastlock-project)
  if(CMAKE_GENERATOR MATCHES "Makefiles")
    set(make "$(MAKE)" -C ${folder} fastlock-project)  # So that it shares the caller's jobs.
  endif()
  # A build has its commit only if it is whole.
  add_custom_target(forget-${build} COMMAND ${CMAKE_COMMAND} -E rm -f ${folder}/../commit.txt VERBATIM)
  add_custom_target(project-${build} COMMAND ${make} DEPENDS ${folder}/configured
                    COMMENT "Building the project for ${build}" USES_TERMINAL VERBATIM)
  add_dependencies(project-${build} forget-${build})
  if(NOT FASTLOCK_TOOLS)
    add_dependencies(project-${build} fastlock_cli)
  endif()
endfunction()

# Makes the CMake target binaries-<build>, from the project's own build, the sub-build of its locks, or both.
function(fastlock_add_project_binaries build)
  if(TARGET binaries-${build})
    return()
  endif()
  set(home ${PROJECT_BINARY_DIR}/targets/${build})
  fastlock_write_project_plan(${build} ${home}/plan.cmake)
  if(${build}_has_locks)
    fastlock_add_sub_build(${build})
  else()
    add_custom_target(binaries-${build} COMMAND ${CMAKE_COMMAND} -E copy ${PROJECT_BINARY_DIR}/commit.txt ${home} VERBATIM)
    add_dependencies(binaries-${build} fastlock_commit)
  endif()
  if(NOT project_is_needed STREQUAL "")
    fastlock_add_project_build(${build} ${home}/project ${home}/plan.cmake)
    add_dependencies(binaries-${build} project-${build})
  endif()
endfunction()

# The lines of CTest that include a target's tests.
function(fastlock_project_test_files out target)
  set(home ${PROJECT_BINARY_DIR}/targets/${${target}_build})
  set(text "")
  if(${${target}_build}_has_locks)
    set(text "include_tests([[${home}/tests/${target}.cmake]])\n")
  endif()
  foreach(mode IN LISTS ${target}_modes)
    if(mode IN_LIST fastlock_programs)
      string(APPEND text "include_tests([[${home}/project/fastlock-tests/${target}.${mode}.cmake]])\n")
    endif()
  endforeach()
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

# The members of "suites_of_mode" in matrix.json.
function(fastlock_suites_of_modes out)
  set(members "")
  foreach(mode IN LISTS fastlock_modes)
    set(suites ${fastlock_suites})
    if(mode IN_LIST fastlock_programs)
      set(suites run explore)
    else()
      list(REMOVE_ITEM suites run)
    endif()
    fastlock_json_array(suites ${suites})
    list(APPEND members "\"${mode}\": ${suites}")
  endforeach()
  list(JOIN members ", " ${out})
  set(${out} "${${out}}" PARENT_SCOPE)
endfunction()
