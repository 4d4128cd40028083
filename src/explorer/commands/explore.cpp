// fastlock explore: searches a program's schedules, or those of each of its tests, and saves what it found.
#include <iostream>

#include "base/clock.hpp"
#include "base/stop_request.hpp"
#include "command/explorer_summaries.hpp"
#include "explorer/commands/exploration.hpp"
#include "explorer/commands/gtest_listing.hpp"
#include "explorer/commands/search_keeper.hpp"
#include "explorer/report/excerpt.hpp"

namespace fastlock::explorer {
namespace {

struct Request : SearchRequest {
  cli::GuestArguments guest;
  std::string whole_command;
  bool each_test = false;
};

Request read_request(CommandLine& line, SearchKeeper& keeper) {
  Request request;
  request.command = line.program();
  request.whole_command = line.text();
  line.option("--schedules", "N", "Stop after N schedules (10000, unless --seconds is given)", request.schedules, 1,
              INT64_MAX);
  line.option("--seconds", "N", "Stop after N seconds", request.seconds, 0.001, 1e9);
  line.option("--patience", "N", "Run up to N times the schedules while an expected outcome is unseen (1)",
              request.patience, 1, 1000);
  line.flag("--keep-going", "Count failures instead of stopping at the first", request.keep_going);
  line.option("--known", "TEXT", "Do not explain or save a failure whose message or output has this text",
              request.known);
  request.exhaustive.declare(line, "After a sample, run every schedule; with no bounds, ever more for 60 seconds");
  line.flag("--gtest", "Search each test of a GoogleTest program by itself, with the whole budget", request.each_test);
  keeper.declare(line);
  line.example("--seconds 60 --save race.json -- ./queue_test --items 3", "Search for a minute, and save a failure");
  line.example("--gtest --out out -- ./counter_test", "Search each test of a GoogleTest program, and write a page");
  request.guest.parse(line);
  request.exhaustive.check();
  if (request.exhaustive.is_wanted && request.keep_going)
    throw Error("--keep-going counts the failures in a sample, so it cannot be used with --exhaustive");
  if (request.guest.arguments.empty())
    throw Error("explore needs a program: fastlock explore [OPTIONS] -- PROGRAM [ARGS]");
  return request;
}

class Searches {
 public:
  Searches(const Request& request, SearchKeeper& keeper) : request_(request), keeper_(keeper), guest_(request.guest) {
    guest_.cpus();
    keeper.check({guest_.path(), guest_.arguments().arguments[0]});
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
    for (const std::string& test : tests) {
      if (stop_request() != 0) {
        keeper_.count_as_unfinished();
        continue;
      }
      SearchReport report = search({google_test_filter(test)});
      const std::string verdict = verdict_of(report);
      if (verdict == "not applicable") report.text = (report.headline = "it started no thread") + "\n";
      if (verdict == "not run") report.text += report.headline + "\n";
      std::cout << concat(printable(test), ": ", verdict, "\n", without_known_trace(test, report));
      keep(report);
      std::cout << '\n' << std::flush;
    }
    return keeper_.sum_up_tests();
  }

 private:
  void begin(const Strings& names) {
    std::vector<cli::SearchRecord> planned;
    for (const std::string& name : names)
      planned.push_back({.name = name, .target = std::string(guest_.program().isa->name)});
    keeper_.begin(planned, request_.guest.seed, fs::path(request_.guest.arguments[0]).filename(),
                  request_.exhaustive.words());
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

  void keep(SearchReport& report) { keeper_.keep(report, guest_.program(), explanation_, Clock::now() - started_); }

  const Request& request_;
  SearchKeeper& keeper_;
  Guest guest_;
  Clock::time_point started_;  // These two are of the latest search.
  std::optional<Explanation> explanation_;
  std::map<std::pair<Verdict, std::string>, std::string> first_tests_;  // By what their failures have in common.
};

ExitStatus explore(CommandLine& line) {
  SearchKeeper keeper;
  const Request request = read_request(line, keeper);
  Searches searches(request, keeper);
  return keeper.finish(request.each_test ? searches.search_each_test() : searches.search_program());
}

const cli::Subcommand explore_subcommand("explore", cli::explore_summary, explore);

}  // namespace
}  // namespace fastlock::explorer
