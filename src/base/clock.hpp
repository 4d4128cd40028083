// The clock that time limits and progress lines read.
#pragma once

#include <chrono>

namespace fastlock::inline base {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

}  // namespace fastlock::inline base
