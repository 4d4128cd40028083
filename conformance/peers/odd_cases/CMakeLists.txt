# A project whose cases and settings are all awkward, for ../projects_test.sh. verdicts.txt has what each case must get.
cmake_minimum_required(VERSION 3.16)
project(odd_cases C CXX)
option(ODD_OPTION "The test sets it" OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_SOURCE_DIR}/bin)
add_compile_options(-O0)

include(FetchContent)
FetchContent_Declare(fastlock GIT_REPOSITORY ${FASTLOCK_URL} GIT_TAG main)
FetchContent_MakeAvailable(fastlock)

add_executable(odd odd.cpp)
target_compile_definitions(odd PRIVATE $<$<BOOL:${ODD_OPTION}>:ODD_OPTION>)
target_link_libraries(odd PRIVATE gtest_main gtest pthread)
fastlock_add_tests(odd SCHEDULES 5 ARGS --gtest_filter=-*.a_b WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
                   ENVIRONMENT "GREETING=good day" NOT_EXPLORED *.Left* *.Lives)

add_library(seven SHARED seven.c)
add_executable(plain plain.c)
target_link_libraries(plain PRIVATE seven pthread)
fastlock_add_tests(plain NAME plain-c SCHEDULES 5 ARGS "[one, two]")
