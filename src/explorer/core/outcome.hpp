// How one schedule ended.
#pragma once

#include <string>
#include <vector>

#include "explorer/core/choices.hpp"
#include "explorer/core/reports.hpp"

namespace fastlock::explorer {

enum class Verdict : std::uint8_t {
  passed,
  abort,
  crash,
  exit,
  deadlock,
  livelock,
  limit,
  unsupported,
  use_after_free,
  double_free,
  outcome  // A harness reported one that it may not have.
};
constexpr std::array<std::string_view, 11> verdict_names{"passed",         "abort",       "crash",  "exit",
                                                         "deadlock",       "livelock",    "limit",  "unsupported",
                                                         "use after free", "double free", "outcome"};

constexpr std::string_view name_of(Verdict verdict) { return verdict_names.at(static_cast<std::size_t>(verdict)); }
constexpr bool is_failure(Verdict verdict) {
  return verdict != Verdict::passed && verdict != Verdict::limit && verdict != Verdict::unsupported;
}

struct Ending {
  Verdict verdict = Verdict::passed;
  int code = 0;  // The signal or the exit status.
  std::string what{};
  bool needs_newer_cpu = false;
  bool out_of_time = false;  // The search's time ended it, so it shows nothing.
};

struct Outcome {
  Ending ending;
  ThreadId thread = 0;  // The one that was running at the end, and where.
  Address pc = 0;
  bool started_threads = false;  // Or a process or a timer: start-up left something to schedule.
  bool had_threads = false;  // The program's own process has had more than one, without those that ended in start-up.
  bool had_choices = false;  // Another schedule could differ from this one.
  bool came_after_threads = false;  // Start-up had threads, and left none.
  bool awaited_mark = false;        // Start-up went on past the first thread.
  std::uint64_t steps = 0;
  std::uint32_t points = 0;
  std::uint32_t preemptions = 0;  // Switches away from a thread that could have run on, for fairness too.
  std::vector<Choice> choices;
  std::vector<Address> learnt;  // Contended cells that it was not told of.
  std::string output;
  Reports reports;
};

}  // namespace fastlock::explorer
