// Tells the explorer which outcomes a search must reach, and which one this run came to. Linux refuses these calls.
#pragma once

#include <sys/prctl.h>

namespace stress {

constexpr int explorer_option = 0x464c4f43;

inline void expect_outcome(const char* text) { prctl(explorer_option, 1UL, text, 0UL, 0UL); }
inline void report_outcome(const char* text) { prctl(explorer_option, 2UL, text, 0UL, 0UL); }

}  // namespace stress
