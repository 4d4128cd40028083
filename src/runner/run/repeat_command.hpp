// The command that repeats one test alone.
#pragma once

#include <cstdint>
#include <string>

#include "runner/matrix/build_tree.hpp"

namespace fastlock::runner {

// `program` is how the user calls fastlock. A stress scenario gets its seed again, and at least 10 s to fail in.
std::string repeat_command(const std::string& program, const Test& test, std::uint64_t attempts);

}  // namespace fastlock::runner
