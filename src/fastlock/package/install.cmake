# Installs the library, its headers, its CMake package, its pkg-config file, the gdb extension, and the sources that a
# project's matrix needs. The result may be moved.
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/fastlock)

install(TARGETS fastlock EXPORT fastlock-targets)
install(DIRECTORY include/ TYPE INCLUDE)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/arch/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/fastlock/internal
        FILES_MATCHING PATTERN *.hpp)

install(EXPORT fastlock-targets NAMESPACE fastlock:: DESTINATION ${package_dir})
# A program written against one release builds against every later one.
write_basic_package_version_file(fastlock-config-version.cmake COMPATIBILITY AnyNewerVersion)
set(sources_dir ${CMAKE_INSTALL_DATADIR}/fastlock/source)
file(RELATIVE_PATH package_to_sources ${CMAKE_INSTALL_FULL_LIBDIR}/cmake/fastlock ${CMAKE_INSTALL_FULL_DATADIR}/fastlock/source)
file(RELATIVE_PATH package_to_tools ${CMAKE_INSTALL_FULL_LIBDIR}/cmake/fastlock ${CMAKE_INSTALL_PREFIX}/bin)
configure_file(package/fastlock-config.cmake.in fastlock-config.cmake @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/fastlock-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/fastlock-config-version.cmake
        DESTINATION ${package_dir})

# What a project's matrix compiles for each target: the suites, the scenarios and the library.
foreach(folder arch conformance gdb src/fastlock stress toolchains)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/${folder}/ DESTINATION ${sources_dir}/${folder} USE_SOURCE_PERMISSIONS
          MESSAGE_NEVER
          REGEX "/(conformance/(faults|peers|programs|states)|stress/bench|fastlock/(model|tests|package/test)|__pycache__|[^/]*_test\\.sh)$" EXCLUDE)
endforeach()
install(FILES ${PROJECT_SOURCE_DIR}/CMakeLists.txt DESTINATION ${sources_dir})
install(FILES ${PROJECT_SOURCE_DIR}/src/runner/run/verdict.sh DESTINATION ${sources_dir}/src/runner/run)

file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
if(FASTLOCK_PORTABLE)
  set(pc_definitions " -DFASTLOCK_PORTABLE")
endif()
configure_file(package/fastlock.pc.in fastlock.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/fastlock.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

install(FILES ${PROJECT_SOURCE_DIR}/gdb/fastlock_gdb.py DESTINATION ${CMAKE_INSTALL_DATADIR}/fastlock/gdb)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/fastlock)
