# Installs the command with the tests of every configured target, and packs them with CPack. The result may be moved.
install(TARGETS fastlock_cli DESTINATION bin)
install(CODE [[
  message(STATUS "Installing: $ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/libexec/fastlock")
  execute_process(COMMAND "$<TARGET_FILE:fastlock_cli>" install-matrix -- "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}"
                  COMMAND_ERROR_IS_FATAL ANY)
]])

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME fastlock-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The fastlock project")
set(CPACK_PACKAGE_DESCRIPTION "The library, the fastlock command, and the tests of each target.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS OFF)  # It cannot read the programs of other architectures.
set(depends cmake)
foreach(target IN LISTS FASTLOCK_TARGETS)
  if(${target}_emulator)
    list(APPEND depends qemu-user)
  endif()
  if(${target}_sanitizers)
    list(APPEND depends g++)  # It brings the sanitizers' libraries, whose package names change with each release.
  endif()
endforeach()
list(REMOVE_DUPLICATES depends)
list(JOIN depends ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "binutils, gdb-multiarch")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "g++, g++-aarch64-linux-gnu, g++-riscv64-linux-gnu, googletest, qemu-user")
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/install_depends.cmake)
include(CPack)
