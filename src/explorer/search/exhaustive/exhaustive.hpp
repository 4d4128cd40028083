// Searches every schedule of one machine within given bounds, or within wider and wider ones.
#pragma once

#include "base/clock.hpp"
#include "explorer/search/exhaustive/bounds.hpp"
#include "explorer/search/search.hpp"

namespace fastlock::explorer {

struct ExhaustiveOptions {
  std::optional<Bounds> bounds{};  // Without them, it deepens until the deadline.
  std::vector<Address> contended{};
  Clock::time_point deadline = Clock::time_point::max();
  bool heeds_stop = false;
  std::uint64_t step_limit = limits::most_steps;
  std::size_t most_states = 25'000'000;  // A table for these takes 512 MiB.
  bool trusts_library = true;            // No choice is made inside the C library's thread start, join and allocator.
  bool starts_small = true;        // Narrower bounds come first, for their plain failures and for what they teach.
  bool hashes_states = true;       // Without that, every schedule runs from its start to its end.
  std::function<void()> at_end{};  // Of a schedule that passes, while the machine is as it left it.
  std::function<bool(Bounds, std::size_t states)> goes_on{};  // It is asked now and then.
};

// What a claim rests on, of those things that only some programs meet.
struct Assumptions {
  bool trusted_library = false;
  bool has_deadlines = false;
  bool reads_clock = false;
  bool prompt_signals = false;
  bool bounds_preemptions = false;

  void add(const Assumptions& more) {
    trusted_library = trusted_library || more.trusted_library;
    has_deadlines = has_deadlines || more.has_deadlines;
    reads_clock = reads_clock || more.reads_clock;
    prompt_signals = prompt_signals || more.prompt_signals;
    bounds_preemptions = bounds_preemptions || more.bounds_preemptions;
  }
};

struct ExhaustiveResult {
  std::optional<Bounds> finished;  // The widest bounds within which every schedule passes.
  std::size_t states = 0;          // Within those.
  std::optional<Bounds> unfinished;
  std::string obstacle;  // Why those were not finished, unless it was the time or a finding.
  std::uint64_t runs = 0;
  std::optional<Finding> finding;
  Assumptions assumptions;
  Reports reports;

  std::string why_unfinished() const { return obstacle.empty() ? "the time ran out" : obstacle; }
};

// The machine has no log, and has a snapshot.
ExhaustiveResult exhaust(Machine& machine, const ExhaustiveOptions& options);

}  // namespace fastlock::explorer
