# Stands in for the host's GoogleTest in a project's cross build, and builds it from FASTLOCK_GOOGLETEST_DIR.
function(fastlock_add_google_library name folder source)
  set(folder ${FASTLOCK_GOOGLETEST_DIR}/${folder})
  if(NOT EXISTS ${folder}/src/${source})
    message(FATAL_ERROR "To cross-compile GoogleTest, fastlock needs ${folder}/src/${source} (Debian package googletest). "
                        "Install it, or set -DFASTLOCK_GOOGLETEST_DIR.")
  endif()
  add_library(fastlock_${name} STATIC EXCLUDE_FROM_ALL ${folder}/src/${source})
  target_include_directories(fastlock_${name} SYSTEM PUBLIC ${folder}/include PRIVATE ${folder})
  target_compile_features(fastlock_${name} PUBLIC cxx_std_14)
  target_compile_options(fastlock_${name} PRIVATE -O1 -fPIC)
  target_link_libraries(fastlock_${name} PUBLIC ${ARGN})
  # An imported target may be among the dependencies of one that the project exports.
  add_library(GTest::${name} INTERFACE IMPORTED GLOBAL)
  target_link_libraries(GTest::${name} INTERFACE fastlock_${name})
endfunction()

find_package(Threads QUIET)
if(NOT TARGET GTest::gtest)
  fastlock_add_google_library(gtest googletest gtest-all.cc -pthread)
  fastlock_add_google_library(gtest_main googletest gtest_main.cc fastlock_gtest)
  fastlock_add_google_library(gmock googlemock gmock-all.cc fastlock_gtest)
  fastlock_add_google_library(gmock_main googlemock gmock_main.cc fastlock_gmock)
endif()
