// Has CTest run a list of tests in parallel, and judges each as it ends.
//
// CTest gets a scratch tree in which test N is the Nth of the list, run through a supervisor. So CTest schedules the
// tests and applies their properties, while the supervisor sees a hang before anything is killed.
#include "runner/run/ctest_driver.hpp"

#include <array>
#include <cstdio>
#include <set>

#include "base/error.hpp"
#include "runner/matrix/ctest_file.hpp"
#include "runner/matrix/explore_tests.hpp"
#include "runner/process/reaper.hpp"
#include "runner/process/supervisor.hpp"
#include "runner/run/fork_servers.hpp"
#include "runner/run/judge.hpp"
#include "runner/run/plan.hpp"

namespace fastlock::runner {
namespace {

constexpr Seconds supervisor_allowance{300};  // CTest's own limit is only a backstop.

CTestStatus status_named(std::string_view word) {
  if (word == "Passed") return CTestStatus::passed;
  return word == "Skipped" ? CTestStatus::skipped : CTestStatus::failed;
}

class Driver {
 public:
  Driver(const std::vector<Job>& jobs, const Observer& observer) : jobs_(jobs), observer_(observer) {}

  void run(const Tree& tree, int cores) {
    const Reaper reaper;
    const ForkServers servers(tree, jobs_, scratch_.path());
    write_scratch_tree(servers);
    if (unfinished_.empty()) return;
    Process ctest({{tree.ctest, "--parallel", std::to_string(cores)},
                   {"CTEST_OUTPUT_ON_FAILURE=0", "CTEST_PROGRESS_OUTPUT=0", "CLICOLOR_FORCE=0"},
                   scratch_.path()},
                  [this](std::string_view text) { read(text); });
    std::optional<Exit> exit;
    while (!(exit = ctest.wait_for(Seconds(0.2)))) observer_.on_tick();
    for (const auto index : unfinished_) {
      observer_.on_end(index, {TestVerdict::not_run, "CTest gave no result (" + exit->describe() + ")", other_output_});
    }
  }

 private:
  fs::path record_file(std::size_t index) const { return scratch_.path() / std::to_string(index); }
  fs::path explanation_file(std::size_t index) const { return scratch_.path() / concat(index, ".json"); }

  void write_scratch_tree(const ForkServers& servers) {
    std::string entries;
    for (std::size_t index = 0; index < jobs_.size(); ++index) {
      auto test = jobs_[index].test;
      if (test.is_unbuilt_target()) {
        observer_.on_end(index,
                         {TestVerdict::not_run, "the target is not built: run ci/matrix --target " + test.target});
      } else if (test.command.arguments.empty()) {
        observer_.on_end(index, {TestVerdict::not_run, "its program is missing"});
      } else {
        test.name = std::to_string(index);
        if (explored_program(test))
          test.command.environment.push_back(concat(explanation_variable, "=", explanation_file(index).string()));
        // QEMU writes its cores where it runs.
        const auto& evidence = jobs_[index].evidence;
        const auto fork = servers.request_for(index);
        if ((evidence.core == CoreSource::emulator && !evidence.program.empty()) || !fork.socket.empty())
          test.command.directory = scratch_.path();
        test.command.arguments =
            supervisor_command({test.command.arguments, test.time_limit, record_file(index), evidence, fork});
        test.time_limit += supervisor_allowance;
        entries += ctest_entry(test);
        unfinished_.insert(index);
      }
    }
    write_file(scratch_.path() / "CTestTestfile.cmake", entries);
  }

  void read(std::string_view text) {
    unread_ += text;
    const auto whole_lines = unread_.rfind('\n') + 1;
    for (const auto& line : split_lines(std::string_view(unread_).substr(0, whole_lines))) read_line(line);
    unread_.erase(0, whole_lines);
  }

  // A result looks like this:  12/40 Test  #7: 6 .........***Failed    0.01 sec
  void read_line(const std::string& line) {
    std::size_t index = 0;
    std::array<char, 64> status{};
    if (std::sscanf(line.c_str(), "%*u/%*u Test #%*u: %zu %*[.* ]%63[^ ]", &index, status.data()) != 2) {
      if (!contains(line, "Start ")) other_output_ += line + "\n";
    } else if (unfinished_.erase(index) == 1) {
      observer_.on_end(index, conclude(index, status.data(), line));
    }
  }

  Attempt conclude(std::size_t index, std::string_view ctest_status, const std::string& line) const {
    auto record = take_record(record_file(index));
    if (!record) return {TestVerdict::not_run, "CTest did not run it to its end", line.substr(line.find(ctest_status))};
    Attempt attempt = judge(jobs_[index].test, std::move(*record), status_named(ctest_status));
    if (is_bad(attempt.verdict) && fs::exists(explanation_file(index))) {
      try {
        attempt.explanation = parse_explanation(read_file(explanation_file(index)));
      } catch (const Error& error) {
        attempt.output += concat("\nfastlock cannot draw this failure: ", error.what(), '\n');
      }
    }
    std::error_code absent;
    fs::remove(explanation_file(index), absent);
    return attempt;
  }

  const std::vector<Job>& jobs_;
  const Observer& observer_;
  ScratchDirectory scratch_;
  std::set<std::size_t> unfinished_;
  std::string unread_;
  std::string other_output_;
};

}  // namespace

void drive_ctest(const Tree& tree, const std::vector<Job>& jobs, int cores, const Observer& observer) {
  Driver(jobs, observer).run(tree, cores);
}

}  // namespace fastlock::runner
