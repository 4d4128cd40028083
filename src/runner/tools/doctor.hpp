// Checks that this machine can build and run a target.
#pragma once

#include <string>

#include "runner/matrix/build_tree.hpp"

namespace fastlock::runner {

struct Diagnosis {
  bool healthy = false;
  std::string text;
  Strings packages{};  // Debian packages that would help.
};

// Compiles a small threaded program as the tests are compiled, and runs it as they are run.
Diagnosis examine_target(const Target& target);

}  // namespace fastlock::runner
