# What fastlock jcstress needs. Its harness is Java, and is built into the explorer if there is a javac.
find_program(FASTLOCK_JAVAC javac HINTS ENV JAVA_HOME PATH_SUFFIXES bin)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/harness_classes.inc)
if(FASTLOCK_JAVAC)
  file(GLOB harness CONFIGURE_DEPENDS harness/*.java)
  # By default javac joins strings through a bootstrap method, which takes seconds in the explorer.
  add_custom_command(OUTPUT ${embedded}
    COMMAND ${CMAKE_COMMAND} -E rm -rf classes
    COMMAND ${FASTLOCK_JAVAC} --release 11 -XDstringConcat=inline -Xlint:all,-options $<$<BOOL:$ENV{CI}>:-Werror>
            -d classes ${harness}
    COMMAND ${CMAKE_COMMAND} -DCLASSES=${CMAKE_CURRENT_BINARY_DIR}/classes -DOUTPUT=${embedded}
            -P ${CMAKE_CURRENT_SOURCE_DIR}/harness/embed.cmake
    DEPENDS ${harness} harness/embed.cmake COMMAND_EXPAND_LISTS VERBATIM)
else()
  message(STATUS "There is no javac, so fastlock jcstress will not work (Debian package default-jdk-headless)")
  set(embedded ${CMAKE_CURRENT_BINARY_DIR}/none/harness_classes.inc)
  file(CONFIGURE OUTPUT ${embedded} CONTENT "")
endif()

fastlock_explorer_sources(sources *.cpp)
add_library(fastlock_explorer_jcstress STATIC ${sources} ${embedded})
cmake_path(GET embedded PARENT_PATH folder)
target_include_directories(fastlock_explorer_jcstress SYSTEM PRIVATE ${folder})
target_link_libraries(fastlock_explorer_jcstress PUBLIC fastlock_explorer PRIVATE fastlock_minizip)
target_compile_options(fastlock_explorer_jcstress PRIVATE -O0 -g1)
