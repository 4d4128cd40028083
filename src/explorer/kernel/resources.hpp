// What the system grants a process.
#pragma once

#include "explorer/kernel/kernel.hpp"

namespace fastlock::explorer {

// The same in every run.
std::uint64_t random_word(Kernel& kernel);

// The soft limit, and the hard one.
Words resource_limit(Kernel& kernel, std::uint64_t resource);

}  // namespace fastlock::explorer
