// What one run, or several merged runs, found. docs/results.md describes each field.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/explanation.hpp"
#include "runner/matrix/build_tree.hpp"
#include "runner/matrix/shard.hpp"
#include "runner/results/exhaustive_claim.hpp"
#include "runner/results/histogram.hpp"

namespace fastlock::runner {

// Only `passed` is a pass. A test is `unfinished` until it has ended, and stays so if the run is stopped.
enum class TestVerdict { unfinished, passed, failed, hung, not_run, inconclusive, not_applicable };
constexpr std::array verdict_names{"unfinished", "passed",       "failed",        "hung",
                                   "not run",    "inconclusive", "not applicable"};

// A test that is not applicable needs what its lock does not support. That is neither a pass nor a failure.
constexpr bool is_bad(TestVerdict verdict) {
  return verdict != TestVerdict::passed && verdict != TestVerdict::unfinished && verdict != TestVerdict::not_applicable;
}

inline std::string name_of(TestVerdict verdict) { return verdict_names.at(static_cast<std::size_t>(verdict)); }

// One execution of one test.
struct Attempt {
  TestVerdict verdict = TestVerdict::unfinished;
  std::string reason{};
  std::string output{};
  double seconds = 0;
  std::optional<Histogram> histogram{};
  std::optional<Explanation> explanation{};
  std::optional<ExhaustiveClaim> exhaustive{};
};

// The reason, the output and the explanation are those of the first failed attempt. The seconds are those of all,
// and the exhaustive claim is the narrowest.
struct TestResult : TestId, Attempt {
  std::size_t run = 0;  // A position in Results::runs.
  bool emulated = false;
  std::uint64_t attempts = 0;
  std::uint64_t failures = 0;
  std::string repeat{};   // The command that runs this test alone.
  std::string explore{};  // For a stress test, the command that searches its scenario in the explorer.
  Strings evidence{};     // Files, relative to the directory of the results.
  std::string exempt{};   // Why an exhaustive run only sampled it.

  // Returns whether this attempt is now the failure that the result describes.
  bool add(Attempt attempt, std::uint64_t planned_attempts);
  bool is_failure() const { return is_bad(verdict); }
  // Null unless every attempt has finished its search and passed.
  const ExhaustiveClaim* claim() const { return verdict == TestVerdict::passed && exhaustive ? &*exhaustive : nullptr; }
};

struct Host {
  std::string cpu;
  std::string model;
  std::string kernel;
  int cores = 0;
};

struct Toolchain {
  std::string target;
  std::string compiler;
  std::string emulator;                           // Its version; empty if the target ran natively.
  std::map<std::string, std::string> programs{};  // The digest of each one that ran, by its path in the tree.
};

// One call of the command.
struct Run {
  std::string id;
  std::string command;
  std::string selection;  // A digest of what was selected, the same in all shards of one run.
  Shard shard;
  std::size_t test_count = 0;
  std::string started;
  double seconds = 0;
  std::optional<std::uint64_t> seed;       // Of each test's first attempt.
  std::optional<std::uint64_t> schedules;  // If the user chose them.
  std::string exhaustive;                  // The options of its exhaustive searches, or nothing.
  std::string stopped_by;                  // The test at whose failure --fail-fast cut it short, or nothing.
  Host machine;
  std::vector<Toolchain> toolchains;
};

struct Results {
  std::string commit;
  Strings targets;  // These three give the matrix its rows and columns.
  Strings modes;
  Strings suites;
  Strings left_out;  // Default targets that the build lacks, and tests that a bundle cannot carry.
  std::vector<Run> runs;
  std::vector<TestResult> tests;
  Strings unchecked{};  // The rows, as "target.mode", that the explorer does not run.
};

struct Tally {
  int passed = 0;
  int exhaustive = 0;  // These are among the passed.
  int failed = 0;
  int inconclusive = 0;  // These are among the failed.
  int unfinished = 0;
  int not_applicable = 0;           // These are not in the total.
  bool barriers_unchecked = false;  // For the explorer's cell in a row that it does not run.

  void add(const TestResult& test);
  int total() const { return passed + failed + unfinished; }
};

Tally tally(const Results& results);
ExitStatus exit_status(const Results& results);

// One target in one mode, run in one way.
struct MatrixRow {
  std::string target;
  std::string mode;
  bool emulated = false;
  std::vector<Tally> cells;  // One for each of Results::suites.

  bool holds(const TestResult& test, const std::string& suite) const {
    return test.emulated == emulated && test.target == target && test.is_in(mode, suite);
  }
};

std::vector<MatrixRow> matrix_rows(const Results& results);

}  // namespace fastlock::runner
