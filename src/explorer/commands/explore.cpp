// fastlock explore: searches a program's schedules, and reports what it found.
#include <unistd.h>

#include <chrono>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "base/clock.hpp"
#include "base/files.hpp"
#include "base/progress_line.hpp"
#include "base/text.hpp"
#include "command/explorer_summaries.hpp"
#include "explorer/commands/guest.hpp"
#include "explorer/program/symbols.hpp"
#include "explorer/replay/rerun.hpp"
#include "explorer/search/shrink.hpp"

namespace fastlock::explorer {
namespace {

struct Request : GuestOptions {
  std::string command;  // How the user calls fastlock.
  std::int64_t schedules = 0;
  double seconds = 0;
  std::int64_t patience = 1;
  bool keep_going = false;
  std::string save;
};

// Before the search, so that its result is not lost.
void check_save_path(const Request& request) {
  const fs::path path = fs::absolute(request.save);
  std::error_code missing;
  std::string why;
  if (access(fs::exists(path, missing) ? path.c_str() : path.parent_path().c_str(), W_OK) != 0)
    why = std::generic_category().message(errno);
  if (fs::is_directory(path, missing)) why = "it is a directory";
  if (fs::equivalent(path, request.arguments[0], missing)) why = "it is the program";
  if (!why.empty()) throw Error(concat("cannot save to ", shell_word(request.save), ": ", why));
}

Request read_request(CommandLine& line) {
  Request request;
  request.command = line.program();
  line.option("--schedules", "N", "Stop after N schedules (10000, unless --seconds is given)", request.schedules, 1,
              INT64_MAX);
  line.option("--seconds", "N", "Stop after N seconds", request.seconds, 0.001, 1e9);
  line.option("--patience", "N", "Run up to N times the schedules while an expected outcome is unseen (1)",
              request.patience, 1, 1000);
  line.flag("--keep-going", "Count failures instead of stopping at the first", request.keep_going);
  line.option("--save", "FILE", "Save a failing schedule, for fastlock replay", request.save);
  request.parse(line);
  if (request.arguments.empty()) throw Error("explore needs a program: fastlock explore [OPTIONS] -- PROGRAM [ARGS]");
  if (!request.save.empty()) check_save_path(request);
  return request;
}

class Exploration {
 public:
  explicit Exploration(const Request& request)
      : request_(request), program_(load_program(request.arguments[0])), launch_(request.launch(program_)) {
    std::cout << request.note(program_);
  }

  ExitStatus run() {
    const std::vector<const CpuModel*> cpus = request_.cpus(program_);
    for (std::size_t i = 0; i < cpus.size(); ++i) {
      if (!search_on(*cpus[i], cpus.size() - i)) break;
    }
    if (total_.finding) return report(*total_.finding);
    report_outcomes();
    if (!total_.reports.unseen().empty()) return report_unseen();
    report_clean();
    return ExitStatus::passed;
  }

 private:
  // What is left of the budget, divided among the CPU models that are left.
  Budget share_of_budget(std::size_t ways) const {
    Budget budget;
    if (request_.schedules != 0) budget.schedules = static_cast<std::uint64_t>(request_.schedules);
    if (request_.seconds != 0 && request_.schedules == 0) budget.schedules = INT64_MAX;
    budget.schedules = (budget.schedules - budget_spent_ + ways - 1) / ways;
    const double spent = std::chrono::duration<double>(Clock::now() - start_).count();
    if (request_.seconds != 0) budget.seconds = (request_.seconds - spent) / static_cast<double>(ways);
    return budget;
  }

  // Whether to go on to the next CPU model.
  bool search_on(const CpuModel& cpu, std::size_t cpus_left) {
    Launch launch = launch_;
    launch.cpu = &cpu;
    ProgressLine progress;
    const SearchOptions options{
        share_of_budget(cpus_left),
        static_cast<std::uint64_t>(request_.seed),
        static_cast<unsigned>(request_.jobs),
        request_.keep_going,
        [&](std::uint64_t schedules, std::uint64_t failures) {
          if (!progress.is_due()) return;
          const auto rate = static_cast<std::uint64_t>(static_cast<double>(schedules) / progress.seconds());
          progress.show(concat(model_name(*program_.isa, cpu.name), ": ", count_of(schedules, "schedule"), ", ", rate,
                               " a second, ", count_of(failures, "failure")));
        },
        static_cast<std::uint64_t>(request_.patience)};
    if (options.budget.schedules == 0) return false;
    SearchResult result = search(launch, options);
    if (result.finding && result.finding->outcome.ending.verdict == Verdict::unsupported) {
      const Ending refusal = result.finding->outcome.ending;
      const bool next_cpu_may_do = refusal.needs_newer_cpu && cpus_left > 1;
      // What an earlier schedule found still stands.
      const bool has_failed = result.failures() + total_.failures() > 0;
      if (next_cpu_may_do && !result.displaced) {
        std::cout << concat("note: ", refusal.what, ", so that CPU is left out\n");
        return true;
      }
      if (next_cpu_may_do || has_failed) {
        std::cout << concat("note: ", refusal.what, ", so the search under the ", model_name(*program_.isa, cpu.name),
                            " model ended at schedule ", result.finding->schedule, "\n");
        result.finding = result.displaced;
      }
    }
    budget_spent_ += std::min(result.schedules, options.budget.schedules);
    searched_ += concat(searched_.empty() ? "" : " and ", cpu.name);
    if (total_.add(result)) launch_.cpu = &cpu;
    return !total_.finding || !ends_search(total_.finding->outcome.ending.verdict, request_.keep_going);
  }

  void report_outcomes() const {
    Reports all = total_.reports;
    for (const std::string& outcome : all.expected) all.seen.try_emplace(outcome, 0);
    for (const auto& [outcome, schedules] : all.seen)
      std::cout << concat("outcome in ", count_of(schedules, "schedule"), ": ", printable(outcome), "\n");
  }

  ExitStatus report_unseen() const {
    std::cout << concat("INCONCLUSIVE: in ", count_of(total_.schedules, "schedule"), " under the ",
                        model_name(*program_.isa, searched_),
                        " model, an expected outcome never came: ", printable(join(total_.reports.unseen(), "; ")),
                        "\n");
    return ExitStatus::inconclusive;
  }

  void report_clean() const {
    const std::string model = model_name(*program_.isa, searched_);
    if (!total_.started_threads) {
      std::cout << concat("no race under the ", model,
                          " model: the program started no thread, so there was nothing to search\n");
      return;
    }
    if (request_.keep_going) report_counts();
    std::cout << concat("no race in ", count_of(total_.schedules, "schedule"), " under the ", model,
                        " model; the budget is spent, and untried schedules may hold one\n");
  }

  void report_counts() const {
    std::string kinds;
    for (const auto& [verdict, count] : total_.counts) {
      if (verdict != Verdict::passed) kinds += concat(kinds.empty() ? " (" : ", ", name_of(verdict), ": ", count);
    }
    std::cout << concat(count_of(total_.failures(), "failure"), " in ", count_of(total_.schedules, "schedule"), kinds,
                        kinds.empty() ? "\n" : ")\n");
  }

  std::string command_to_repeat(const Finding& finding) const {
    std::string command =
        concat(shell_word(request_.command), " explore --seed ", request_.seed, " --schedules ", finding.schedule);
    if (!launch_.cpu->name.empty()) command += concat(" --cpu ", launch_.cpu->name);
    if (request_.keep_going) command += " --keep-going";
    return command + " " + request_.as_words();
  }

  ExitStatus report(const Finding& finding) const {
    const Shrunk shrunk = shrink(launch_, finding);
    const Verdict verdict = shrunk.outcome.ending.verdict;
    const Replay replay{std::filesystem::absolute(request_.arguments[0]).string(),
                        sha256(program_.file),
                        std::string(program_.isa->name),
                        std::string(launch_.cpu->name),
                        launch_.arguments,
                        launch_.environment,
                        finding.contended,
                        shrunk.outcome.choices,
                        shrunk.ordered_schedules,
                        verdict,
                        shrunk.outcome.steps};
    const Rerun shown = rerun(program_, replay);
    if (verdict == Verdict::unsupported) throw Error(shown.ending);

    std::cout << concat(is_failure(verdict) ? "FAILED: " : "INCONCLUSIVE: ", shown.ending, "\nFound in schedule ",
                        finding.schedule, " under the ", model_name(*program_.isa, launch_.cpu->name), " model.\n\n",
                        shown.trace);
    if (request_.keep_going) report_counts();
    std::cout << "repeat: " << command_to_repeat(finding) << '\n';
    if (!request_.save.empty()) {
      const std::string text = format_replay(replay);
      if (!(std::ofstream(request_.save, std::ios::binary) << text << std::flush)) {
        throw Error(concat("cannot save to ", shell_word(request_.save), ": ", std::generic_category().message(errno)));
      }
      std::cout << concat("replay: ", shell_word(request_.command), " replay ",
                          request_.save.starts_with('-') ? "./" : "", shell_word(request_.save), "\n");
    }
    return status_of(verdict);
  }

  const Request& request_;
  Clock::time_point start_ = Clock::now();
  Program program_;
  Launch launch_;  // Its CPU is that of the finding.
  SearchResult total_;
  std::uint64_t budget_spent_ = 0;  // Schedules, less those that patience added.
  std::string searched_;
};

ExitStatus explore(CommandLine& line) {
  const Request request = read_request(line);
  return Exploration(request).run();
}

const cli::Subcommand explore_subcommand("explore", cli::explore_summary, explore);

}  // namespace
}  // namespace fastlock::explorer
