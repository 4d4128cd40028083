// The loop of every search: it runs the schedules that a strategy picks, and lets the strategy learn from them.
#pragma once

#include <functional>
#include <optional>

#include "explorer/search/strategy.hpp"

namespace fastlock::explorer {

class Machine;

struct Budget {
  std::uint64_t schedules = 10'000;
  std::optional<double> seconds{};           // After these no schedule starts, except the first.
  std::uint64_t steps = limits::most_steps;  // For each schedule, unless the launch has a lower limit.
  std::optional<double> hard_seconds{};      // After these a long schedule is cut off.
  bool heeds_stop = false;                   // A stop request counts as the end of `seconds`.
};

// Sees how a schedule ended, before the strategy does, and returns whether to go on. It is called for one schedule at
// a time, in order, on any job's thread. With one job, the machine is still as the schedule left it.
using OutcomeVisitor = std::function<bool(const Outcome&)>;

// `machine_of` gives each job a machine of its own, the same one each time. It is called on that job's thread.
void run_schedules(unsigned jobs, const std::function<Machine&(unsigned job)>& machine_of, Strategy& strategy,
                   const Budget& budget, const OutcomeVisitor& visit);

// With one job, on the caller's thread.
void run_schedules(Machine& machine, Strategy& strategy, const Budget& budget, const OutcomeVisitor& visit);

}  // namespace fastlock::explorer
