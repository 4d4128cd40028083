// fastlock explore: searches a program's schedules, and reports what it found.
#include <sched.h>
#include <unistd.h>

#include <chrono>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "cli/explorer.hpp"
#include "explorer/commands/commands.hpp"
#include "explorer/report/rerun.hpp"
#include "explorer/report/symbols.hpp"
#include "explorer/shrink.hpp"
#include "explorer/text.hpp"

namespace fastlock::explorer {
namespace {

using Clock = std::chrono::steady_clock;

struct Request {
  std::string command;  // How the user calls fastlock.
  std::int64_t schedules = 0;
  double seconds = 0;
  bool keep_going = false;
  std::int64_t seed = 1;
  std::int64_t jobs = 0;
  std::string cpu;
  Strings environment;
  std::string save;
  Strings arguments;
};

std::int64_t usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

// Before the search, so that its result is not lost.
void check_save_path(const Request& request) {
  namespace fs = std::filesystem;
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
  request.jobs = usable_cores();
  const Strings guest = line.take_words_after_dashes();
  line.option("--schedules", "N", "Stop after N schedules (10000, unless --seconds is given)", request.schedules, 1,
              INT64_MAX);
  line.option("--seconds", "N", "Stop after N seconds", request.seconds, 0.001, 1e9);
  line.flag("--keep-going", "Count failures instead of stopping at the first", request.keep_going);
  line.option("--seed", "N", "Each seed gives other schedules (1)", request.seed, 0, INT64_MAX);
  line.option("--jobs", "N", "Schedules to run at once (one for each core)", request.jobs, 1, 1024);
  line.option("--cpu", "C", "On aarch64, llsc or lse (both)", request.cpu);
  line.option("--env", "NAME=VALUE", "Add to the program's environment, which starts empty", request.environment);
  line.option("--save", "FILE", "Save a failing schedule, for fastlock replay", request.save);
  line.option("PROGRAM", "", "After --, a static Linux program and its arguments", request.arguments);
  line.parse();
  if (!guest.empty() && !request.arguments.empty())
    throw Error(concat("unexpected ", shell_word(request.arguments[0]), " before --"));
  if (!guest.empty()) request.arguments = guest;
  if (request.arguments.empty()) throw Error("explore needs a program: fastlock explore [OPTIONS] -- PROGRAM [ARGS]");

  Strings environment;  // The last value of a name counts.
  for (const std::string& variable : request.environment) {
    const std::size_t equals = variable.find('=');
    if (equals == 0 || equals == std::string::npos)
      throw Error(concat("--env needs NAME=VALUE, not ", shell_word(variable)));
    std::erase_if(environment,
                  [&](const std::string& earlier) { return earlier.starts_with(variable.substr(0, equals + 1)); });
    environment.push_back(variable);
  }
  request.environment = environment;
  if (!request.save.empty()) check_save_path(request);
  return request;
}

// Rewrites one line of a terminal, or adds a line to a log now and then.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() {
    if (terminal_ && shown_ != start_) std::cerr << "\r\033[K";
  }

  void show(const Launch& launch, std::uint64_t schedules, std::uint64_t failures) {
    const Clock::time_point now = Clock::now();
    if (now - shown_ < std::chrono::milliseconds(terminal_ ? 200 : 5000)) return;
    shown_ = now;
    const auto rate = static_cast<std::uint64_t>(static_cast<double>(schedules) /
                                                 std::chrono::duration<double>(now - start_).count());
    std::cerr << concat(terminal_ ? "\r\033[K" : "", model_name(*launch.program->isa, launch.cpu->name), ": ",
                        count_of(schedules, "schedule"), ", ", rate, " a second, ", count_of(failures, "failure"),
                        terminal_ ? "" : "\n");
  }

 private:
  bool terminal_ = isatty(STDERR_FILENO) != 0;
  Clock::time_point start_ = Clock::now();
  Clock::time_point shown_ = start_;
};

class Exploration {
 public:
  explicit Exploration(const Request& request) : request_(request), program_(load_program(request.arguments[0])) {
    // The guest's own name is the same wherever the file lies, so that a seed gives the same search on every machine.
    launch_ = {&program_, nullptr, request.arguments, request.environment};
    launch_.arguments[0] = std::filesystem::path(request.arguments[0]).filename();
    const auto sets_tunables = [](const std::string& variable) { return variable.starts_with("GLIBC_TUNABLES="); };
    if (program_.isa == &riscv64 && std::ranges::none_of(request.environment, sets_tunables)) {
      launch_.environment.emplace_back("GLIBC_TUNABLES=glibc.malloc.mxfast=0");
      std::cout
          << "note: malloc's fast bins are off, because free() races on them in a riscv64 glibc built by GCC 12;\n"
             "      --env GLIBC_TUNABLES= turns them on\n";
    }
  }

  ExitStatus run() {
    const std::vector<const CpuModel*> cpus = chosen_cpus();
    for (std::size_t i = 0; i < cpus.size(); ++i) {
      if (!search_on(*cpus[i], cpus.size() - i)) break;
    }
    if (!total_.finding) {
      report_clean();
      return ExitStatus::passed;
    }
    return report(*total_.finding);
  }

 private:
  std::vector<const CpuModel*> chosen_cpus() const {
    const Isa& isa = *program_.isa;
    std::vector<const CpuModel*> cpus;
    for (const CpuModel& cpu : isa.cpus) {
      if (request_.cpu.empty() || cpu.name == request_.cpu) cpus.push_back(&cpu);
    }
    if (!cpus.empty()) return cpus;
    throw Error(isa.cpus.size() == 1 ? concat("--cpu is for aarch64 programs, and this one is for ", isa.name)
                                     : concat("--cpu takes llsc or lse, not ", shell_word(printable(request_.cpu))));
  }

  // What is left of the budget, divided among the CPU models that are left.
  Budget share_of_budget(std::size_t ways) const {
    Budget budget;
    if (request_.schedules != 0) budget.schedules = static_cast<std::uint64_t>(request_.schedules);
    if (request_.seconds != 0 && request_.schedules == 0) budget.schedules = INT64_MAX;
    budget.schedules = (budget.schedules - total_.schedules + ways - 1) / ways;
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
        share_of_budget(cpus_left), static_cast<std::uint64_t>(request_.seed), static_cast<unsigned>(request_.jobs),
        request_.keep_going,
        [&](std::uint64_t schedules, std::uint64_t failures) { progress.show(launch, schedules, failures); }};
    if (options.budget.schedules == 0) return false;
    const SearchResult result = search(launch, options);
    if (result.finding && result.finding->outcome.ending.needs_newer_cpu && cpus_left > 1) {
      std::cout << concat("note: ", result.finding->outcome.ending.what, ", so that CPU is left out\n");
      return true;
    }
    searched_ += concat(searched_.empty() ? "" : " and ", cpu.name);
    if (total_.add(result)) launch_.cpu = &cpu;
    return !total_.finding || !ends_search(total_.finding->outcome.ending.verdict, request_.keep_going);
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
    for (const std::string& variable : request_.environment) command += " --env " + shell_word(variable);
    command += " --";
    for (const std::string& argument : request_.arguments) command += " " + shell_word(argument);
    return command;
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
  std::string searched_;
};

ExitStatus explore(CommandLine& line) {
  const Request request = read_request(line);
  return Exploration(request).run();
}

const cli::Subcommand explore_subcommand("explore", cli::explore_summary, explore);

}  // namespace
}  // namespace fastlock::explorer
