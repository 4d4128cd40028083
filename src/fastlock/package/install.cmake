# Installs the library, its headers, its CMake package, its pkg-config file and the gdb extension. The result may be moved.
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/fastlock)

install(TARGETS fastlock EXPORT fastlock-targets)
install(DIRECTORY include/ TYPE INCLUDE)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/arch/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/fastlock/internal
        FILES_MATCHING PATTERN *.hpp)

install(EXPORT fastlock-targets NAMESPACE fastlock:: DESTINATION ${package_dir})
# A program written against one release builds against every later one.
write_basic_package_version_file(fastlock-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES package/fastlock-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/fastlock-config-version.cmake
        DESTINATION ${package_dir})

file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
if(FASTLOCK_PORTABLE)
  set(pc_definitions " -DFASTLOCK_PORTABLE")
endif()
configure_file(package/fastlock.pc.in fastlock.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/fastlock.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

install(FILES ${PROJECT_SOURCE_DIR}/gdb/fastlock_gdb.py DESTINATION ${CMAKE_INSTALL_DATADIR}/fastlock/gdb)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/fastlock)
