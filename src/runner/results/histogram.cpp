// The histogram that a stress scenario prints:
//
//   scenario guarded_increment: 2000 samples, 512 overlapped, 0.010 s, seed 41
//         1200  (1, 2)  acceptable   the first actor locks first
#include "runner/results/histogram.hpp"

#include <array>
#include <cinttypes>
#include <cstdio>

#include "base/text.hpp"

namespace fastlock::runner {
namespace {

std::optional<Histogram> read_heading(const std::string& line) {
  Histogram histogram;
  std::array<char, 256> name{};
  if (std::sscanf(line.c_str(), "scenario %255[^:]: %" SCNu64 " samples, %" SCNu64 " overlapped, %lf s, seed %" SCNu64,
                  name.data(), &histogram.samples, &histogram.overlapped, &histogram.seconds, &histogram.seed) != 5) {
    return std::nullopt;
  }
  histogram.scenario = name.data();
  return histogram;
}

std::optional<Outcome> read_outcome(const std::string& line) {
  std::istringstream words(line);
  Outcome outcome;
  words >> outcome.count >> std::ws;
  std::getline(words, outcome.values, ')');
  if (!(words >> outcome.expectation) || !outcome.values.starts_with('(')) return std::nullopt;
  outcome.values += ')';
  std::getline(words >> std::ws, outcome.reason);
  return outcome;
}

}  // namespace

std::optional<Histogram> find_histogram(std::string_view output) {
  std::optional<Histogram> histogram;
  for (const auto& line : split_lines(output)) {
    if (!histogram) {
      histogram = read_heading(line);
    } else if (auto outcome = read_outcome(line)) {
      histogram->outcomes.push_back(std::move(*outcome));
    }
  }
  return histogram;
}

}  // namespace fastlock::runner
