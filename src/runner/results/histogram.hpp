// The histogram that a stress scenario prints.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace fastlock::runner {

struct OutcomeCount {
  std::string values;  // Such as "(1, 2)".
  std::uint64_t count = 0;
  std::string expectation;  // acceptable, interesting, forbidden or unlisted.
  std::string reason;

  bool is_bad() const { return count > 0 && expectation != "acceptable" && expectation != "interesting"; }
};

struct Histogram {
  std::string scenario;
  std::uint64_t samples = 0;
  std::uint64_t overlapped = 0;
  double seconds = 0;
  std::uint64_t seed = 0;
  std::vector<OutcomeCount> outcomes;
};

// Removes the line of JSON that the stress program prints under --json from its output. Empty if there is no whole one.
std::optional<Histogram> take_histogram(std::string& output);

}  // namespace fastlock::runner
