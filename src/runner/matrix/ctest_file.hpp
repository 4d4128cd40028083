// Writes tests in the language of CTestTestfile.cmake.
#pragma once

#include <string>

#include "runner/matrix/build_tree.hpp"

namespace fastlock::runner {

// One CMake argument that stands for exactly this text.
std::string cmake_quoted(std::string text);

// The commands that declare the test. Its labels are those in `properties`, if any.
std::string ctest_entry(const Test& test);

}  // namespace fastlock::runner
