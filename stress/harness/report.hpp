// Judges a scenario's tally, and prints it as a histogram.
#pragma once

#include <string>

#include "harness/sampler.hpp"

namespace stress {

// The program's exit status.
enum class Status { passed = 0, failed = 1, bad_usage = 2, inconclusive = 3 };

struct Verdict {
  Status status = Status::passed;
  std::string reason{};
};

Verdict judge(const Scenario& scenario, const Tally& tally);

// For run_once(): one sample need not overlap, and a control's race fails it.
Verdict judge_once(const Scenario& scenario, const Tally& tally);

// The histogram for people, and a last line that starts with PASSED, FAILED or INCONCLUSIVE.
std::string report(const Scenario& scenario, const Tally& tally, std::uint64_t seed, const Verdict& verdict);

// The histogram for the runner: one line, with "histogram: " and then the object that results.json holds.
std::string report_as_json(const Scenario& scenario, const Tally& tally, std::uint64_t seed);

}  // namespace stress
