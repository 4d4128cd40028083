# What fastlock jcstress needs. Its harness is Java, and is built into the explorer if there is a javac.
find_program(FASTLOCK_JAVAC javac HINTS ENV JAVA_HOME PATH_SUFFIXES bin)
file(GLOB harness CONFIGURE_DEPENDS harness/*.java)
# By default javac joins strings through a bootstrap method, which takes seconds in the explorer.
set(javac ${FASTLOCK_JAVAC} --release 11 -XDstringConcat=inline -Xlint:all,-options)
if(FASTLOCK_WERROR)
  list(APPEND javac -Werror)
endif()
if(NOT FASTLOCK_JAVAC)
  message(STATUS "There is no javac, so fastlock jcstress will not work (Debian package default-jdk-headless)")
  set(javac ${CMAKE_COMMAND} -E true)
endif()
add_custom_command(OUTPUT harness_classes.cpp
  COMMAND ${CMAKE_COMMAND} -E rm -rf classes
  COMMAND ${javac} -d classes ${harness}
  COMMAND ${CMAKE_COMMAND} -DCLASSES=${CMAKE_CURRENT_BINARY_DIR}/classes -DOUTPUT=harness_classes.cpp
          -P ${CMAKE_CURRENT_SOURCE_DIR}/harness/embed.cmake
  DEPENDS ${harness} harness/embed.cmake VERBATIM)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/harness_classes.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

fastlock_explorer_sources(sources *.cpp)
add_library(fastlock_explorer_jcstress STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/harness_classes.cpp)
target_link_libraries(fastlock_explorer_jcstress PUBLIC fastlock_explorer PRIVATE fastlock_minizip)
target_compile_options(fastlock_explorer_jcstress PRIVATE -O1 -g1)  # It may read tens of thousands of classes.

# The tests' own jcstress tests, as a folder and as a jar. They join strings as jcstress's result classes do.
add_custom_target(fastlock_explorer_java_cases)
if(FASTLOCK_JAVAC)
  file(GLOB_RECURSE cases CONFIGURE_DEPENDS tests/*.java)
  add_custom_command(OUTPUT cases.jar
    COMMAND ${CMAKE_COMMAND} -E rm -rf cases
    COMMAND ${javac} -d cases ${cases}
    COMMAND ${CMAKE_COMMAND} -E chdir cases ${CMAKE_COMMAND} -E tar cf ../cases.jar --format=zip cases org
    DEPENDS ${cases} VERBATIM)
  target_sources(fastlock_explorer_java_cases PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/cases.jar)
endif()
