# What every tool is built on: text, files, errors, tables and progress.
find_package(fmt 8 REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "_test\\.cpp$")
add_library(fastlock_base STATIC ${sources})
target_include_directories(fastlock_base PUBLIC ..)
target_compile_features(fastlock_base PRIVATE cxx_std_20)
target_link_libraries(fastlock_base PRIVATE fmt::fmt-header-only nlohmann_json::nlohmann_json)
target_compile_options(fastlock_base PRIVATE -O0 -g1)
set_target_properties(fastlock_base PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
