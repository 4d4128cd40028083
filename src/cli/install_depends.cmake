# CPack runs this once it has staged the files. It adds to a .deb's dependencies those that the tools really link.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()
file(GLOB tools "${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/bin/fastlock*")
set(work "${CPACK_TOPLEVEL_DIRECTORY}/depends")
file(WRITE "${work}/debian/control" "")  # dpkg-shlibdeps insists on one.
execute_process(COMMAND dpkg-shlibdeps -O ${tools} WORKING_DIRECTORY "${work}"
                OUTPUT_VARIABLE output ERROR_VARIABLE errors RESULT_VARIABLE status)
if(NOT status EQUAL 0 OR NOT output MATCHES "shlibs:Depends=([^\n]+)")
  message(FATAL_ERROR "dpkg-shlibdeps (Debian package dpkg-dev) cannot tell which packages the tools need (${status}):\n${errors}")
endif()
set(CPACK_DEBIAN_PACKAGE_DEPENDS "${CPACK_DEBIAN_PACKAGE_DEPENDS}, ${CMAKE_MATCH_1}")
