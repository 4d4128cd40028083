// The histogram in the logs of a bundle whose stress program had no --json. Those programs are released, so this
// format stays as it is, whatever today's program prints:
//
//   scenario guarded_increment: 2000 samples, 512 overlapped, 0.010 s, seed 41
//         1200  (1, 2)  acceptable   the first actor locks first
#include "runner/results/prose_histogram.hpp"

#include <sstream>

#include "base/text.hpp"

namespace fastlock::runner {
namespace {

std::optional<Histogram> read_heading(const std::string& line) {
  if (!line.starts_with("scenario ")) return std::nullopt;
  std::istringstream fields(line);
  Histogram histogram;
  std::string label;
  std::getline(fields >> label >> std::ws, histogram.scenario, ':');
  fields >> histogram.samples >> label >> histogram.overlapped >> label >> histogram.seconds >> label >> label >>
      histogram.seed;
  return fields ? std::optional(histogram) : std::nullopt;
}

std::optional<OutcomeCount> read_outcome(const std::string& line) {
  std::istringstream words(line);
  OutcomeCount outcome;
  words >> outcome.count >> std::ws;
  std::getline(words, outcome.values, ')');
  if (!(words >> outcome.expectation) || !outcome.values.starts_with('(')) return std::nullopt;
  outcome.values += ')';
  std::getline(words >> std::ws, outcome.reason);
  return outcome;
}

}  // namespace

std::optional<Histogram> find_prose_histogram(std::string_view output) {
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
