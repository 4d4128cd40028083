# Builds the behavioural suites for each lock that a project has given to fastlock_test_lock().
target_sources(conformance_common PRIVATE adapters/thread_watch.cpp)

# The cases are compiled once, and call each lock through adapters/linked_lock.cpp.
add_library(any_lock INTERFACE)
target_compile_definitions(any_lock INTERFACE FASTLOCK_LINKED_LOCK)
target_link_libraries(any_lock INTERFACE conformance_common)
file(GLOB cases CONFIGURE_DEPENDS behaviour/*.cpp)
add_library(behaviour_cases OBJECT EXCLUDE_FROM_ALL ${cases} support/main.cpp)
target_link_libraries(behaviour_cases PRIVATE any_lock conformance_harness)

# The programs name the sysroot's loader and libraries by their paths on the host, so they start like any other program,
# natively or under QEMU.
function(run_in_sysroot lock)
  string(REPLACE "<cpu>" ${CMAKE_SYSTEM_PROCESSOR} sysroot "${lock_${lock}_SYSROOT}")
  set(folder lib/${CMAKE_LIBRARY_ARCHITECTURE})
  file(GLOB loaders "${sysroot}/${folder}/ld*.so.?")
  if(NOT loaders)
    message(FATAL_ERROR "Lock ${lock} needs a sysroot for target ${FASTLOCK_SUB_BUILD}, but there is no dynamic loader in "
                        "${sysroot}/${folder}. Make it with ci/sysroot, or leave the target out of TARGETS.")
  endif()
  list(GET loaders 0 loader)
  target_link_options(linking-${lock} INTERFACE
    "LINKER:--dynamic-linker=${loader}" "LINKER:-rpath=${sysroot}/${folder}:${sysroot}/usr/${folder}"
    LINKER:--disable-new-dtags       # The old kind of run path comes before LD_LIBRARY_PATH, and serves libraries too.
    LINKER:--allow-shlib-undefined)  # The sysroot's C library may be newer than the compiler's.
endfunction()

# The project's own build for this target has built them, and noted how to use them: toolchains/cmake/project/.
function(use_library_targets lock)
  set(stem ${PROJECT_BINARY_DIR}/project/fastlock-usage/${lock})
  include(${stem}.compile.cmake)
  if(usage MATCHES "(^|;)-std=")
    list(FILTER usage EXCLUDE REGEX "^-std=")
    target_compile_features(settings-${lock} INTERFACE cxx_std_23)
  endif()
  target_compile_options(settings-${lock} INTERFACE ${usage})
  include(${stem}.link.cmake)
  foreach(word IN LISTS usage)
    if(word MATCHES "^/.*\\.so(\\.[0-9.]+)?$" AND NOT lock_${lock}_NATIVE_ONLY AND NOT lock_${lock}_SYSROOT)
      message(FATAL_ERROR "Lock ${lock} needs the shared library ${word}, but its tests are static programs. "
                          "Give LIBRARIES a static library, or add NATIVE_ONLY.")
    endif()
  endforeach()
  target_link_libraries(linking-${lock} INTERFACE ${usage})
endfunction()

foreach(lock IN LISTS fastlock_locks_here)
  # For the files that are compiled with the adapter's header.
  add_library(adapter-${lock} INTERFACE)
  list(TRANSFORM lock_${lock}_SUPPORTS PREPEND "|Features::" OUTPUT_VARIABLE features)
  string(JOIN "" features ${features})
  target_compile_definitions(adapter-${lock} INTERFACE
    FASTLOCK_ADAPTER_HEADER="${lock_${lock}_ADAPTER}" "FASTLOCK_ADAPTER_FEATURES=Features::none${features}")
  # All that a program needs to use the lock without the adapter.
  add_library(linking-${lock} INTERFACE)
  target_link_libraries(adapter-${lock} INTERFACE conformance_common linking-${lock})

  add_library(settings-${lock} INTERFACE)
  target_include_directories(settings-${lock} INTERFACE adapters/include ${lock_${lock}_INCLUDE_DIRECTORIES})
  target_compile_options(settings-${lock} INTERFACE ${lock_${lock}_COMPILE_OPTIONS})
  if(lock_${lock}_SOURCES)
    add_library(sources-${lock} STATIC ${lock_${lock}_SOURCES})
    set_target_properties(sources-${lock} PROPERTIES UNITY_BUILD OFF C_EXTENSIONS ON CXX_EXTENSIONS ON)
    target_compile_options(sources-${lock} PRIVATE -g -w)  # `fastlock audit` needs source lines.
    target_link_libraries(sources-${lock} PRIVATE settings-${lock})
    target_link_libraries(linking-${lock} INTERFACE sources-${lock})
  endif()

  if(lock_${lock}_LIBRARY_TARGETS)
    use_library_targets(${lock})
  endif()
  string(REPLACE "<cpu>" ${CMAKE_SYSTEM_PROCESSOR} libraries "${lock_${lock}_LIBRARIES}")
  foreach(library IN LISTS libraries)
    if(IS_ABSOLUTE ${library} AND NOT EXISTS ${library})
      message(FATAL_ERROR "Lock ${lock} needs ${library} for target ${FASTLOCK_SUB_BUILD}. "
                          "Build it, or leave the target out of TARGETS.")
    endif()
  endforeach()
  target_link_libraries(linking-${lock} INTERFACE settings-${lock} ${libraries} Threads::Threads)
  if(lock_${lock}_SYSROOT)
    run_in_sysroot(${lock})
  elseif(NOT lock_${lock}_NATIVE_ONLY)
    target_link_libraries(linking-${lock} INTERFACE fastlock_static_link)
  endif()

  add_library(linked-${lock} OBJECT adapters/linked_lock.cpp)
  target_link_libraries(linked-${lock} PRIVATE adapter-${lock})
  target_compile_options(linked-${lock} PRIVATE -g)  # The explorer names the lock's members by their types.

  if(fastlock_only_scenarios)
    continue()
  endif()
  add_executable(behaviour-${lock} $<TARGET_OBJECTS:behaviour_cases>)
  target_link_libraries(behaviour-${lock} PRIVATE linked-${lock} adapter-${lock} conformance_harness)
  fastlock_add_matrix_tests(behaviour-${lock} MODES ${lock_${lock}_ROWS})

  if(lock_${lock}_OWN_TESTS)
    add_executable(own-${lock} ${lock_${lock}_OWN_TESTS})
    set_target_properties(own-${lock} PROPERTIES UNITY_BUILD OFF C_EXTENSIONS ON CXX_EXTENSIONS ON)
    target_compile_options(own-${lock} PRIVATE -w)
    target_link_libraries(own-${lock} PRIVATE linking-${lock})
    fastlock_add_matrix_tests(own-${lock} MODES ${lock_${lock}_ROWS})
  endif()
endforeach()
