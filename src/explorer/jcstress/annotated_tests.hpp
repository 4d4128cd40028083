// Finds the jcstress tests on a class path, and reads from their annotations what they run and may come to.
#pragma once

#include "explorer/core/harness.hpp"
#include "explorer/jcstress/class_file.hpp"
#include "explorer/jcstress/class_path.hpp"

namespace fastlock::explorer::jcstress {

struct JavaTest {
  // In the order of a stub's parameters.
  enum class Role : std::uint8_t { test, state, result, thread };
  struct Call {
    JavaMethod method;
    std::vector<std::pair<Role, std::string>> parameters{};  // Each with its class.
  };

  std::string name;  // With dots, as Java's source has it.
  std::string test_class;
  std::string problem{};  // Why it cannot be run. Then the rest means nothing.

  std::string mode = "Continuous";
  std::string state_class{};  // These two may be empty.
  std::string result_class{};
  std::vector<Call> actors{};  // A termination test's signal is the last.
  std::optional<Call> arbiter{};
  std::vector<OutcomeRow> outcomes{};
};

// A wanted name is a whole part of a test's name, or several in a row: a class, the class around it, or a package.
// With none, every test is wanted. Throws Error if one has no test.
std::vector<JavaTest> find_tests(ClassPath& classes, const Strings& wanted);

}  // namespace fastlock::explorer::jcstress
