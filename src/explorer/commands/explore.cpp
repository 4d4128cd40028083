// fastlock explore: searches a program's schedules, or those of each of its tests, and saves what it found.
#include <unistd.h>

#include <fstream>
#include <iostream>

#include "base/clock.hpp"
#include "base/stop_request.hpp"
#include "command/explorer_summaries.hpp"
#include "explorer/commands/exploration.hpp"
#include "explorer/commands/gtest_listing.hpp"
#include "explorer/commands/results_out.hpp"
#include "explorer/replay/pack.hpp"
#include "explorer/replay/saved_files.hpp"
#include "explorer/report/excerpt.hpp"

namespace fastlock::explorer {
namespace {

struct Request : SearchRequest {
  cli::GuestArguments guest;
  std::string whole_command;
  bool each_test = false;
  std::string save;
  std::string pack;
  std::string out;
};

// Before the search, so that its result is not lost.
void check_save_path(const std::string& name, const Guest& guest) {
  if (name.empty()) return;
  const fs::path path = fs::absolute(name);
  std::error_code missing;
  std::string why;
  if (access(fs::exists(path, missing) ? path.c_str() : path.parent_path().c_str(), W_OK) != 0)
    why = std::generic_category().message(errno);
  if (fs::is_directory(path, missing)) why = "it is a directory";
  if (fs::equivalent(path, guest.path(), missing) || fs::equivalent(path, guest.arguments().arguments[0], missing))
    why = "it is the program";
  if (!why.empty()) throw Error(concat("cannot save to ", shell_word(name), ": ", why));
}

Request read_request(CommandLine& line) {
  Request request;
  request.command = line.program();
  request.whole_command = line.text();
  line.option("--schedules", "N", "Stop after N schedules (10000, unless --seconds is given)", request.schedules, 1,
              INT64_MAX);
  line.option("--seconds", "N", "Stop after N seconds", request.seconds, 0.001, 1e9);
  line.option("--patience", "N", "Run up to N times the schedules while an expected outcome is unseen (1)",
              request.patience, 1, 1000);
  line.flag("--keep-going", "Count failures instead of stopping at the first", request.keep_going);
  request.exhaustive.declare(line, "After a sample, run every schedule; with no bounds, ever more for 60 seconds");
  line.flag("--gtest", "Search each test of a GoogleTest program by itself, with the whole budget", request.each_test);
  line.option("--save", "FILE", "Save a failing schedule, for fastlock replay", request.save);
  line.option("--pack", "FILE", "Save it with the program and every file that was read", request.pack);
  line.option("--out", "DIR", "Write results.json, junit.xml, report.html and the failing schedules", request.out);
  line.example("--seconds 60 --save race.json -- ./queue_test --items 3", "Search for a minute, and save a failure");
  line.example("--gtest --out out -- ./counter_test", "Search each test of a GoogleTest program, and write a page");
  request.guest.parse(line);
  request.exhaustive.check();
  if (request.exhaustive.is_wanted && request.keep_going)
    throw Error("--keep-going counts the failures in a sample, so it cannot be used with --exhaustive");
  if (request.guest.arguments.empty())
    throw Error("explore needs a program: fastlock explore [OPTIONS] -- PROGRAM [ARGS]");
  if (!request.save.empty() && !request.pack.empty() &&
      fs::weakly_canonical(fs::absolute(request.save)) == fs::weakly_canonical(fs::absolute(request.pack)))
    throw Error("--save and --pack name the same file");
  return request;
}

// As results.json words them.
std::string verdict_of(const SearchReport& report) {
  if (report.unfinished) return "unfinished";
  if (report.status == ExitStatus::passed) return report.had_threads ? "passed" : "not applicable";
  if (report.status == ExitStatus::error) return "not run";
  return report.status == ExitStatus::failed ? "failed" : "inconclusive";
}

class Searches {
 public:
  explicit Searches(const Request& request) : request_(request), guest_(request.guest) {
    guest_.cpus();
    check_save_path(request.save, guest_);
    check_save_path(request.pack, guest_);
    std::cout << guest_.note();
  }

  ExitStatus search_program() {
    begin({"main"});
    SearchReport report = search({});
    std::cout << report.text << std::flush;
    keep(report);
    if (report.status == ExitStatus::error) throw Error(report.headline);
    return report.status;
  }

  ExitStatus search_each_test() {
    const Strings tests = list_google_tests(guest_);
    begin(tests);
    std::map<std::string, std::uint64_t> counts;
    for (const std::string& test : tests) {
      if (stop_request() != 0) {
        ++counts["unfinished"];
        continue;
      }
      SearchReport report = search({google_test_filter(test)});
      const std::string verdict = verdict_of(report);
      ++counts[verdict];
      if (verdict == "not applicable") report.text = (report.headline = "it started no thread") + "\n";
      if (verdict == "not run") report.text += report.headline + "\n";
      std::cout << concat(printable(test), ": ", verdict, "\n", without_known_trace(test, report));
      keep(report);
      std::cout << '\n' << std::flush;
    }
    Strings parts;
    for (const char* verdict : {"passed", "failed", "inconclusive", "not run", "not applicable", "unfinished"}) {
      if (counts.contains(verdict)) parts.push_back(concat(counts[verdict], " ", verdict));
    }
    std::cout << concat(count_of(tests.size(), "test"), ": ", join(parts), "\n");
    if (counts.contains("failed")) return ExitStatus::failed;
    if (counts.contains("not run")) return ExitStatus::error;
    return counts.contains("inconclusive") || !counts.contains("passed") ? ExitStatus::inconclusive
                                                                         : ExitStatus::passed;
  }

 private:
  // Until now a signal loses nothing, so it ends the process.
  void begin(const Strings& names) {
    take_signals_as_stop_request();
    if (request_.out.empty()) return;
    results_.emplace(Strings{request_.out, request_.whole_command, std::string(guest_.program().isa->name),
                             concat(request_.guest.seed), fs::path(request_.guest.arguments[0]).filename(),
                             shell_words(request_.exhaustive.words())},
                     names);
  }

  SearchReport search(const Strings& more) {
    started_ = Clock::now();
    explanation_.reset();
    try {
      SearchReport report = explore_guest(request_, guest_, more);
      if (report.account) explanation_ = excerpt_of(*report.account, guest_.path());
      return report;
    } catch (const Error& error) {
      return {.status = ExitStatus::error, .headline = printable_lines(error.what()), .repeat = request_.whole_command};
    }
  }

  // One bug can fail many tests, and only the first of them shows its trace.
  std::string without_known_trace(const std::string& test, const SearchReport& report) {
    const std::string ground = explanation_ ? explanation_->common_ground() : "";
    if (ground.empty() || !report.account || !report.replay) return report.text;
    const auto [first, is_new] = first_tests_.try_emplace({report.replay->verdict, ground}, test);
    if (is_new) return report.text;
    return replace_all(
        report.text, "\n" + report.account->trace,
        printable(concat("Like ", first->second, ", it has ", ground, ". To see its trace, repeat it.")) + "\n");
  }

  // fastlock test asks for this. The text says as much, so the verdict stands if the file cannot be written.
  void hand_explanation_to_runner() const {
    const char* file = std::getenv(explanation_variable);
    if (file && explanation_) std::ofstream(file, std::ios::binary) << explanation_text(*explanation_);
  }

  void save_as(const std::string& file, const std::string& bytes) const {
    if (!(std::ofstream(file, std::ios::binary) << bytes << std::flush))
      throw Error(concat("cannot save to ", shell_word(file), ": ", std::generic_category().message(errno)));
    std::cout << concat("replay: ", shell_word(request_.command), " replay ", file.starts_with('-') ? "./" : "",
                        shell_word(file), "\n");
  }

  // Of several tests, --save and --pack get the first that failed, or else the first that reached a limit.
  void keep(SearchReport& report) {
    const bool is_best =
        report.replay && (!saved_ || (*saved_ != ExitStatus::failed && report.status == ExitStatus::failed));
    if (report.replay && (results_ || !request_.save.empty() || !request_.pack.empty()))
      report.replay->files = saved_files_of(*report.files);
    if (is_best) saved_ = report.status;
    if (is_best && !request_.save.empty()) save_as(request_.save, format_replay(*report.replay));
    if (is_best && !request_.pack.empty()) {
      const std::string pack = format_pack(*report.replay, guest_.program().file, *report.files);
      std::cout << describe_pack(*report.replay, guest_.program().file.size());
      save_as(request_.pack, pack);
    }
    hand_explanation_to_runner();
    if (!results_) return;
    const auto milliseconds = static_cast<std::uint64_t>(Seconds(Clock::now() - started_).count() * 1000);
    const std::string reason = replace_all(replace_all(report.headline, "FAILED: ", ""), "INCONCLUSIVE: ", "");
    results_->add({verdict_of(report), "", reason, report.text, report.repeat,
                   report.replay ? format_replay(*report.replay) : "", concat(milliseconds),
                   explanation_ ? explanation_text(*explanation_) : ""});
  }

  const Request& request_;
  Guest guest_;
  std::optional<ResultsOut> results_;
  std::optional<ExitStatus> saved_;
  Clock::time_point started_;  // These two are of the latest search.
  std::optional<Explanation> explanation_;
  std::map<std::pair<Verdict, std::string>, std::string> first_tests_;  // By what their failures have in common.
};

ExitStatus explore(CommandLine& line) {
  const Request request = read_request(line);
  Searches searches(request);
  const ExitStatus status = request.each_test ? searches.search_each_test() : searches.search_program();
  if (!request.out.empty())
    std::cout << concat("Report: ", printable((fs::path(request.out) / "report.html").string()), "\n");
  if (stop_request() != 0 && status != ExitStatus::failed) throw Stopped{stop_request()};
  return status;
}

const cli::Subcommand explore_subcommand("explore", cli::explore_summary, explore);

}  // namespace
}  // namespace fastlock::explorer
