// What a run found.
#pragma once

#include <string>
#include <vector>

#include "runner/error.hpp"
#include "runner/tree.hpp"

namespace fastlock::runner {

// Only `passed` is a pass. A test is `unfinished` until it has ended, and stays so if the run is stopped.
enum class Verdict { unfinished, passed, failed, hung, not_run };

std::string name_of(Verdict verdict);

// One run of one test.
struct Attempt {
  Verdict verdict = Verdict::unfinished;
  std::string reason{};
  std::string output{};
  double seconds = 0;
};

struct TestResult : TestId, Attempt {
  bool emulated = false;
  std::string repeat{};  // The command that runs this test alone.

  bool is_failure() const { return verdict != Verdict::passed && verdict != Verdict::unfinished; }
};

struct Results {
  Strings targets;  // These three give the matrix its rows and columns.
  Strings modes;
  Strings suites;
  Strings left_out;  // Default targets that the build lacks.
  std::vector<TestResult> tests;
};

struct Tally {
  int passed = 0;
  int failed = 0;
  int unfinished = 0;

  void add(const TestResult& test);
  int total() const { return passed + failed + unfinished; }
};

Tally tally(const Results& results);
ExitStatus exit_status(const Results& results);

// One target in one mode, run in one way.
struct Row {
  std::string target;
  std::string mode;
  bool emulated = false;
  std::vector<Tally> cells;  // One for each of Results::suites.
};

std::vector<Row> matrix_rows(const Results& results);

}  // namespace fastlock::runner
