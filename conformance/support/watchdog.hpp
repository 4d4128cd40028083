// Prints the thread dump when a test program hangs.
#pragma once

#include <string>

namespace conformance {

// Starts a thread that prints the dump to stderr on each SIGQUIT, and once shortly before the time limit that
// FASTLOCK_TEST_TIMEOUT gives in seconds. The program carries on. Call it before any other thread starts.
void start_watchdog(std::string (*describe_threads)());

// Counts the time limit from now, for a long run that is making progress.
void postpone_watchdog();

}  // namespace conformance
