# The frame of a program of subcommands. Both fastlock and fastlock-explorer are built on it.
find_package(CLI11 2.1 REQUIRED)

add_library(fastlock_command OBJECT audit_plan.cpp exhaustive_arguments.cpp guest_arguments.cpp hand_over.cpp
            java_arguments.cpp main.cpp search_record.cpp subcommand.cpp)
target_link_libraries(fastlock_command PUBLIC fastlock_base PRIVATE CLI11::CLI11)
target_compile_definitions(fastlock_command PUBLIC FASTLOCK_VERSION="${PROJECT_VERSION}")
target_compile_options(fastlock_command PUBLIC -O0 -g1)
set_target_properties(fastlock_command PROPERTIES UNITY_BUILD ON)
