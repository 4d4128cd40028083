// The tests of a program that a project has given to fastlock_add_tests(), in one row of the matrix.
#pragma once

#include "runner/matrix/build_tree.hpp"

namespace fastlock::runner {

struct ProgramInRow {
  std::string target;
  std::string mode;
  Strings suites;    // Those that the row has.
  Strings launcher;  // The words before the program, such as its emulator.
  bool emulated = false;
  Command command;
  bool is_whole = false;  // It is one test, whether or not it uses GoogleTest.
  Strings explorer;       // The command of a search, without its budget.
  Strings not_explored;   // Globs of cases.
  std::uint64_t schedules = 0;
  Seconds time_limit{};
  std::string verdict_script;
};

// The text of a CTest file. It asks the program for its cases, and throws Error if that fails.
std::string ctest_file_of(const ProgramInRow& program);

}  // namespace fastlock::runner
