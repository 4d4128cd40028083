# The runner: targets, child processes and reports.
set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS filesystem)
find_package(nlohmann_json 3.10 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "_test\\.cpp$")
add_library(fastlock_runner STATIC ${sources})
target_include_directories(fastlock_runner PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(fastlock_runner PUBLIC Boost::filesystem Threads::Threads PRIVATE nlohmann_json::nlohmann_json)
# The runner spends its time waiting for tests, and optimising it would double its build time.
target_compile_options(fastlock_runner PUBLIC -O0 -g1)
target_precompile_headers(fastlock_runner PRIVATE
  <algorithm> <chrono> <filesystem> <fstream> <functional> <iostream> <map> <optional> <set> <sstream> <vector>)
