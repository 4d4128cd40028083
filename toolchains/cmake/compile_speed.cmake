# Makes the compiler spend less time on the tools and the tests. It changes none of their code.

# By default GCC collects its garbage from 128 MiB on, which takes a seventh of the time of a large unit.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=ggc-min-heapsize=786432>)

find_program(FASTLOCK_CCACHE ccache)
if(FASTLOCK_CCACHE)
  # The first setting spares a miss its run of the preprocessor. ccache needs the second for precompiled headers.
  set(ccache env CCACHE_DEPEND=1 CCACHE_SLOPPINESS=pch_defines,time_macros ${FASTLOCK_CCACHE})
  foreach(language C CXX)
    if(NOT CMAKE_${language}_COMPILER_LAUNCHER)
      set(CMAKE_${language}_COMPILER_LAUNCHER ${ccache})
    endif()
  endforeach()
endif()
