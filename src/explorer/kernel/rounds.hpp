// The marks by which the explorer's own harness takes its cues, brings its actors together, and reports an outcome.
#pragma once

#include "explorer/kernel/kernel.hpp"

namespace fastlock::explorer {

// A saved schedule holds the harness that it ran, so these numbers and their meanings never change.
enum class HarnessRequest : std::uint8_t {
  cue = 16,  // Copies the next cue to the argument. Start-up pauses here until there is one.
  arrive,    // Waits for a release, unless it is the last of so many threads to come. That one gets 1, and goes on.
  release,   // The argument is the number of the round that begins, or 0.
  begin,     // The same, and schedules begin. Between two marks, an actor could run.
  outcome,   // These three take a text, and end the schedule. Start-up goes on after an acceptable outcome.
  failure,
  refusal,
};
CallResult serve_harness(Kernel& kernel, HarnessRequest request, std::uint64_t argument);

// What an ending means for a harness: a hang may be an outcome, and nothing passes without one.
Ending judge_round(Kernel& kernel, Ending ending);

// An actor that has not finished its round, or a thread that the test has started.
bool is_busy_with_test(const KernelState& state, ThreadId thread);
Nanoseconds next_deadline_of_test(const KernelState& state);

}  // namespace fastlock::explorer
