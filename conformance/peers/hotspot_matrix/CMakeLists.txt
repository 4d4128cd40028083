# Runs JDK 21's HotSpot through the suites and the Java cases, on each architecture and in each locking mode. ci/hotspot
# builds it, and docs/hotspot.md describes it.
cmake_minimum_required(VERSION 3.22)
project(fastlock_hotspot C CXX)
add_subdirectory(../../.. fastlock EXCLUDE_FROM_ALL)

cmake_path(SET default_sysroots NORMALIZE ${PROJECT_SOURCE_DIR}/../../../build/jdk)
set(HOTSPOT_SYSROOTS ${default_sysroots} CACHE PATH "The folder that ci/jdk has filled")

# The host's JDK supplies javac and the headers, which are the same for every 64-bit Linux.
find_package(Java 17 QUIET COMPONENTS Development)
find_package(JNI QUIET)
if(NOT Java_FOUND OR NOT JAVA_INCLUDE_PATH)
  message(FATAL_ERROR "There is no JDK 17 or later (Debian package default-jdk-headless) to compile the tests with.")
endif()

# Debian has its own names for the CPUs, so a link gives each libjvm.so a path with <cpu> in it.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/jvm)
file(GLOB servers RELATIVE ${HOTSPOT_SYSROOTS} ${HOTSPOT_SYSROOTS}/*/usr/lib/jvm/java-21-openjdk-*/lib/server)
if(NOT servers)
  message(FATAL_ERROR "There is no JDK 21 in ${HOTSPOT_SYSROOTS}. Run ci/jdk.")
endif()
foreach(server IN LISTS servers)
  string(REGEX MATCH "^[^/]+" cpu ${server})
  file(CREATE_LINK ${HOTSPOT_SYSROOTS}/${server} ${PROJECT_BINARY_DIR}/jvm/${cpu} SYMBOLIC)
endforeach()

set(classes ${PROJECT_BINARY_DIR}/classes)
file(GLOB sources CONFIGURE_DEPENDS java/*.java)
# Without -XDstringConcat the VM would generate classes to join strings, which is slow under QEMU.
add_custom_command(OUTPUT ${classes}/hotspot/Runner.class
  COMMAND ${Java_JAVAC_EXECUTABLE} --release 17 -Xlint:all -Werror -XDstringConcat=inline -d ${classes} ${sources}
  DEPENDS ${sources}
  COMMENT "Compiling the Java cases"
  VERBATIM)
add_custom_target(classes ALL DEPENDS ${classes}/hotspot/Runner.class)

# Each file java/<Topic>Cases.java is one topic, and needs no other mention.
file(GLOB topics RELATIVE ${PROJECT_SOURCE_DIR}/java java/*Cases.java)
list(TRANSFORM topics REPLACE "^(.*)Cases.java$" "\"\\1\"")
list(JOIN topics "," topics)

fastlock_test_lock(hotspot ADAPTER ../hotspot.hpp SOURCES ../hotspot.cpp locking_mode.cpp
  SUPPORTS recursion wait interrupt hash misuse attach
  VARIANTS heavy legacy lightweight
  OWN_TESTS java_tests.cpp tier_probe.cpp OWN_SUITES inflation
  SYSROOT ${HOTSPOT_SYSROOTS}/<cpu> LIBRARIES ${PROJECT_BINARY_DIR}/jvm/<cpu>/libjvm.so
  INCLUDE_DIRECTORIES .. ${JAVA_INCLUDE_PATH} ${JAVA_INCLUDE_PATH2}
  COMPILE_OPTIONS "-DHOTSPOT_CLASSES=\"${classes}\"" -DHOTSPOT_TOPICS=${topics})
