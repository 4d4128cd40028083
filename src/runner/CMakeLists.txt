# The runner: targets, child processes and reports.
set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS filesystem)
find_package(nlohmann_json 3.10 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "_test\\.cpp$")
add_library(fastlock_runner STATIC ${sources})
target_link_libraries(fastlock_runner PUBLIC fastlock_base Boost::filesystem Threads::Threads PRIVATE nlohmann_json::nlohmann_json)

# Makes FILE.inc, a string literal with the file's contents.
foreach(file run/verdict.sh tools/bundle_run.sh render/report.css)
  file(READ ${file} contents)
  get_filename_component(name ${file} NAME)
  file(CONFIGURE OUTPUT ${name}.inc CONTENT "R\"embedded(@contents@)embedded\"\n" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
endforeach()
target_include_directories(fastlock_runner PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# The runner spends its time waiting for tests, and optimising it would double its build time.
target_compile_options(fastlock_runner PUBLIC -O0 -g1)
# Nearly all of the time to compile or lint one of these files goes on its headers, so they are compiled as one.
set_target_properties(fastlock_runner PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
