// Adds the harness to a class path, with the small classes through which it calls each test.
#pragma once

#include "explorer/isa/isa.hpp"
#include "explorer/jcstress/annotated_tests.hpp"

namespace fastlock::explorer::jcstress {

constexpr std::string_view harness_main_class = "fastlock.harness.Harness";

// Throws Error if this build has no harness.
void add_harness(ClassPath& classes);

// The names of a test's stubs, as the harness's cues give them. A dash stands for one that it lacks.
struct Stubs {
  std::string new_test;
  std::string new_state;
  std::string new_result;
  std::string arbiter;
  Strings actors;
};
Stubs add_stubs(ClassPath& classes, const JavaTest& test);

}  // namespace fastlock::explorer::jcstress
