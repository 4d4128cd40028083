// One search of a program, on each of its CPU models, and the report of what it found.
#include "explorer/commands/exploration.hpp"

#include <iostream>

#include "base/progress_line.hpp"
#include "base/stop_request.hpp"
#include "explorer/commands/exhaustion.hpp"
#include "explorer/core/scripted_policy.hpp"
#include "explorer/machine/machine.hpp"
#include "explorer/replay/rerun.hpp"
#include "explorer/report/trace.hpp"

namespace fastlock::explorer {
namespace {

constexpr std::string_view how_to_shorten =
    "Give the test fewer rounds or threads, or skip its set-up with --from SYMBOL or fastlock_explore_begin().";

constexpr std::uint64_t sample_before_exhausting = 2000;
constexpr double seconds_to_deepen = 60;

std::string rough_duration(double seconds) {
  if (seconds >= 2 * 3600) return count_of(static_cast<std::uint64_t>(seconds / 3600), "hour");
  return seconds >= 120 ? count_of(static_cast<std::uint64_t>(seconds / 60), "minute")
                        : count_of(static_cast<std::uint64_t>(seconds) + 1, "second");
}

// LD_BIND_NOW, the last variable, makes the loader refuse a library that lacks a function which is never called.
bool fails_by_early_binding(Launch launch) {
  const auto fails = [&] {
    ScriptedPolicy in_turn({});
    return is_failure(Machine(launch).run(in_turn).ending.verdict);
  };
  if (!fails()) return false;
  launch.environment.pop_back();
  return !fails();
}

// What the loader or a sanitizer prints as it gives up says nothing of the program, so it is an error and no failure.
void check_that_it_started(const Outcome& outcome) {
  constexpr std::string_view name_libraries =
      "Name a root that has its libraries by --sysroot DIR, or their folder by --share DIR --env LD_LIBRARY_PATH=DIR";
  constexpr std::string_view drop_sanitizer =
      "AddressSanitizer cannot run in the explorer, so build the program without it";
  constexpr std::pair<std::string_view, std::string_view> known[] = {
      {"error while loading shared libraries", name_libraries},
      {"' not found (required by ", name_libraries},
      {"ASan cannot proceed", drop_sanitizer},
      {"AddressSanitizer failed to allocate", drop_sanitizer},
  };
  if (outcome.had_threads || !is_failure(outcome.ending.verdict)) return;
  for (const std::string& line : split_lines(outcome.output)) {
    for (const auto& [message, advice] : known) {
      if (contains(line, message)) throw Error(concat("the program could not start: ", printable(line), "\n", advice));
    }
  }
}

class Exploration {
 public:
  Exploration(const SearchRequest& request, const Guest& guest, const Strings& more)
      : request_(request), guest_(guest), more_(more), isa_(*guest.program().isa), launch_(guest.launch(more)) {}

  SearchReport run() {
    const std::vector<const CpuModel*> cpus = guest_.cpus();
    for (std::size_t i = 0; i < cpus.size(); ++i) {
      if (!search_on(*cpus[i], cpus.size() - i) || stop_request() != 0) break;
    }
    if (request_.exhaustive.is_wanted && sample_has_passed()) exhaust();
    report_.had_threads = total_.had_threads;
    report_.files = launch_.files;
    if (report_.repeat.empty())
      report_.repeat = command_to_repeat(nullptr, std::max<std::uint64_t>(total_.schedules, 1));
    if (total_.finding) {
      if (stop_request() != 0)
        report_.text += concat("note: the search was stopped after ", count_of(total_.schedules, "schedule"), "\n");
      report_finding(*total_.finding);
    } else if (stop_request() != 0) {
      report_.unfinished = true;
      conclude(ExitStatus::inconclusive, concat("INCONCLUSIVE: the search was stopped after ",
                                                count_of(total_.schedules, "schedule"), ", and none had failed"));
    } else {
      report_no_finding();
    }
    return report_;
  }

 private:
  // What is left of the budget, divided among the CPU models that are left.
  Budget share_of_budget(std::size_t ways) const {
    Budget budget{.heeds_stop = true};
    if (request_.seconds != 0) budget.schedules = INT64_MAX;
    if (request_.exhaustive.is_wanted) budget.schedules = sample_before_exhausting;
    if (request_.schedules != 0) budget.schedules = static_cast<std::uint64_t>(request_.schedules);
    budget.schedules = (budget.schedules - budget_spent_ + ways - 1) / ways;
    if (seconds() == 0) return budget;
    budget.hard_seconds = seconds() - Seconds(Clock::now() - start_).count();
    const double kept = request_.exhaustive.is_wanted ? seconds() * 3 / 4 : 0;
    budget.seconds = (*budget.hard_seconds - kept) / static_cast<double>(ways);
    return budget;
  }

  double seconds() const {
    const bool deepens = request_.exhaustive.is_wanted && !request_.exhaustive.has_bounds();
    return request_.seconds == 0 && deepens ? seconds_to_deepen : request_.seconds;
  }

  bool sample_has_passed() const {
    return !total_.finding && stop_request() == 0 && total_.had_choices && total_.runaway_steps == 0 &&
           (total_.had_threads || !total_.came_after_threads);
  }

  void exhaust() {
    ExhaustiveOptions options = options_for(request_.exhaustive);
    if (seconds() != 0) options.deadline = start_ + std::chrono::duration_cast<Clock::duration>(Seconds(seconds()));
    Exhaustion& found =
        exhaustion_.emplace(exhaust_each(launch_, samples_, options, static_cast<unsigned>(guest_.arguments().jobs)));
    total_.reports.add(found.reports);
    if (!found.finding) return;
    found.finding->schedule += found.sample->schedules;
    total_.finding = found.finding;
    launch_.cpu = found.sample->cpu;
  }

  void warn_if_long(const Outcome& first, double seconds) {
    constexpr std::uint64_t long_schedule = 1'000'000;
    if (first.steps < long_schedule || request_.exhaustive.is_wanted || !first.started_threads ||
        std::exchange(has_warned_, true))
      return;
    const double each = seconds / static_cast<double>(guest_.arguments().jobs);
    const std::uint64_t planned =
        request_.schedules != 0 ? static_cast<std::uint64_t>(request_.schedules) : Budget{}.schedules;
    const std::string estimate =
        request_.seconds != 0
            ? concat("about ",
                     count_of(std::min(planned, static_cast<std::uint64_t>(request_.seconds / each) + 1), "schedule"),
                     " will fit in the time")
            : concat(count_of(planned, "schedule"), " will take about ",
                     rough_duration(each * static_cast<double>(planned)));
    std::cerr << concat("note: schedules are long. The first ran ",
                        first.ending.verdict == Verdict::limit ? "at least " : "",
                        with_decimals(static_cast<double>(first.steps) / 1e6, 1), " million instructions, so ",
                        estimate, ".\n      ", how_to_shorten, "\n");
  }

  SearchResult search_with_progress(const Launch& launch, const Budget& budget) {
    ProgressLine progress;
    return search(launch,
                  {budget, static_cast<std::uint64_t>(guest_.arguments().seed),
                   static_cast<unsigned>(guest_.arguments().jobs), request_.keep_going,
                   [&](std::uint64_t schedules, std::uint64_t failures) {
                     if (!progress.is_due()) return;
                     const auto rate = static_cast<std::uint64_t>(static_cast<double>(schedules) / progress.seconds());
                     progress.show(concat(model_name(isa_, launch.cpu->name), ": ", count_of(schedules, "schedule"),
                                          ", ", rate, " a second, ", count_of(failures, "failure")));
                   },
                   static_cast<std::uint64_t>(request_.patience),
                   [this](const Outcome& first, double seconds) { warn_if_long(first, seconds); },
                   [&](std::uint64_t schedule) {
                     progress.clear();
                     if (total_.failures() == 0)
                       std::cerr << concat("note: schedule ", schedule,
                                           " failed. The search goes on; Ctrl-C ends it and shows why\n");
                   }});
  }

  // It changes the launch if that was wrong for this program.
  bool must_start_again(const Launch& launch, const SearchResult& result) {
    if (result.finding && result.finding->schedule == 1 && guest_.binds_early(launch) &&
        fails_by_early_binding(launch)) {
      report_.text += "note: the program fails with LD_BIND_NOW=1, so it runs without, and more slowly\n";
      launch_.environment.pop_back();
      return true;
    }
    if (!result.missed_mark) return false;
    if (launch.find_start) {
      throw Error(concat("the program never reached ", shell_word(printable(guest_.arguments().from)),
                         ". It has no function of that name, or the function was inlined or never called"));
    }
    if (result.had_threads || result.came_after_threads)
      report_.text +=
          "note: the program never called fastlock_explore_begin(), so schedules begin at its first thread\n";
    launch_.waits_for_mark = false;
    return true;
  }

  // For a search that met something which it cannot run. What an earlier schedule found still stands.
  bool is_left_out(const CpuModel& cpu, std::size_t cpus_left, SearchResult& result) {
    if (!result.finding || result.finding->outcome.ending.verdict != Verdict::unsupported) return false;
    const Ending refusal = result.finding->outcome.ending;
    const bool next_cpu_may_do = refusal.needs_newer_cpu && cpus_left > 1;
    if (next_cpu_may_do && !result.displaced) {
      report_.text += concat("note: ", refusal.what, ", so that CPU is left out\n");
      return true;
    }
    if (next_cpu_may_do || result.failures() + total_.failures() > 0) {
      report_.text += concat("note: ", refusal.what, ", so the search under the ", model_name(isa_, cpu.name),
                             " model ended at schedule ", result.finding->schedule, "\n");
      result.finding = result.displaced;
    }
    return false;
  }

  // Whether to go on to the next CPU model.
  bool search_on(const CpuModel& cpu, std::size_t cpus_left) {
    Launch launch = launch_;
    launch.cpu = &cpu;
    const Budget budget = share_of_budget(cpus_left);
    if (budget.schedules == 0) return false;
    SearchResult result = search_with_progress(launch, budget);
    if (must_start_again(launch, result)) return search_on(cpu, cpus_left);
    if (result.finding) check_that_it_started(result.finding->outcome);
    if (result.finding && result.finding->outcome.awaited_mark && !result.started_threads) {
      report_.text +=
          concat("note: the program had not reached ",
                 launch.find_start ? shell_word(printable(guest_.arguments().from)) : "fastlock_explore_begin()",
                 ", so its threads only ran in turn\n");
    }
    if (is_left_out(cpu, cpus_left, result)) return true;
    budget_spent_ += std::min(result.schedules, budget.schedules);
    if (result.schedules != 0) searched_ += concat(searched_.empty() ? "" : " and ", cpu.name);
    if (result.schedules != 0) samples_.push_back({&cpu, result.schedules, result.contended});
    if (total_.add(result)) launch_.cpu = &cpu;
    if (result.runaway_steps != 0) report_.repeat = command_to_repeat(&cpu, result.schedules + 1);
    if (result.gave_up || result.runaway_steps != 0 || result.schedules == 0 ||
        (result.finding && !result.started_threads))
      return false;
    return !total_.finding || !ends_search(total_.finding->outcome.ending.verdict, request_.keep_going);
  }

  void conclude(ExitStatus status, const std::string& headline) {
    report_.status = status;
    report_.headline = headline;
    report_.text += headline + "\n";
  }

  void report_no_finding() {
    Reports all = total_.reports;
    for (const std::string& outcome : all.expected) all.seen.try_emplace(outcome, 0);
    for (const auto& [outcome, schedules] : all.seen)
      report_.text += concat("outcome in ", count_of(schedules, "schedule"), ": ", printable(outcome), "\n");
    report_.text += format_refusals(total_.reports);
    if (total_.reports.ended_at_mark)
      report_.text += "note: schedules ended at fastlock_explore_end(), so nothing after it was run\n";
    const std::string model = concat(" under the ", model_name(isa_, searched_), " model");
    const std::string schedules = count_of(total_.schedules, "schedule");
    if (total_.schedules == 0) {
      conclude(ExitStatus::inconclusive,
               concat("INCONCLUSIVE: the time ran out before ",
                      total_.started_threads ? "a schedule" : "the program's start-up", " had ended"));
    } else if (total_.runaway_steps != 0) {
      conclude(ExitStatus::inconclusive, concat("INCONCLUSIVE: after ", schedules, model,
                                                ", the time ran out in one that may never end: it had run ",
                                                total_.runaway_steps, " instructions, far more than any other"));
      report_.text += concat("repeat: ", report_.repeat, "\n");
    } else if (!total_.reports.unseen().empty()) {
      conclude(ExitStatus::inconclusive,
               concat("INCONCLUSIVE: in ", schedules, model,
                      ", an expected outcome never came: ", printable(join(total_.reports.unseen(), "; "))));
    } else if (total_.came_after_threads && !total_.had_threads) {
      conclude(ExitStatus::inconclusive,
               "INCONCLUSIVE: the program's threads had all ended before the schedules began");
    } else if (!total_.had_choices) {
      conclude(ExitStatus::passed,
               concat("no failure", model, ": the program started no thread, so there was nothing to search"));
    } else if (exhaustion_) {
      report_exhaustion(*exhaustion_);
    } else {
      if (request_.keep_going) report_counts();
      conclude(ExitStatus::passed,
               concat("no failure in ", schedules, model, "; the budget is spent, and untried schedules may hold one"));
    }
  }

  void report_exhaustion(const Exhaustion& result) {
    const std::string model = concat("under the explorer's model of ", model_name(isa_, searched_));
    const std::string why = result.why_unfinished();
    if (result.unfinished && (request_.exhaustive.has_bounds() || !result.finished)) {
      const Bounds wanted = options_for(request_.exhaustive).bounds.value_or(*result.unfinished);
      conclude(ExitStatus::inconclusive, concat("INCONCLUSIVE: no failure ", model, ", but the search with ",
                                                describe(wanted), " did not finish, because ", why));
      return;
    }
    conclude(ExitStatus::passed,
             concat("no failure: exhaustive ", model, ", with ", describe(result.finished.value_or(Bounds{}))));
    report_.text +=
        concat("It visited ", count_of(result.states, "state"), ", after a sample of ",
               count_of(total_.schedules, "schedule"), ". ", format_assumptions(result.assumptions, launch_));
    if (result.unfinished)
      report_.text +=
          concat("The next level, with ", describe(*result.unfinished), ", did not finish, because ", why, ".\n");
  }

  void report_counts() {
    std::string kinds;
    for (const auto& [verdict, count] : total_.counts) {
      if (verdict != Verdict::passed) kinds += concat(kinds.empty() ? " (" : ", ", name_of(verdict), ": ", count);
    }
    report_.text += concat(count_of(total_.failures(), "failure"), " in ", count_of(total_.schedules, "schedule"),
                           kinds, kinds.empty() ? "\n" : ")\n");
  }

  void report_limits() {
    const std::uint64_t count = total_.counts.contains(Verdict::limit) ? total_.counts.at(Verdict::limit) : 0;
    if (count == 0) return;
    report_.text += concat(count, " of ", count_of(total_.schedules, "schedule"), " reached a limit",
                           total_.gave_up ? ", so the search gave up" : "",
                           ". --max-instructions and --max-memory raise two of the limits.\n");
  }

  std::string command_to_repeat(const CpuModel* cpu, std::uint64_t schedule) const {
    std::string command =
        concat(shell_word(request_.command), " explore --seed ", guest_.arguments().seed, " --schedules ", schedule);
    const std::string_view cpu_name = cpu ? cpu->name : guest_.arguments().cpu;
    if (!cpu_name.empty()) command += concat(" --cpu ", cpu_name);
    if (request_.keep_going && cpu) command += " --keep-going";
    if (exhaustion_) command += " " + shell_words(request_.exhaustive.words());
    if (exhaustion_ && request_.seconds != 0) command += concat(" --seconds ", with_decimals(request_.seconds, 3));
    return command + " " + guest_words(guest_.arguments(), more_);
  }

  std::optional<std::string> known_line(const Outcome& outcome) const {
    if (request_.known.empty()) return std::nullopt;
    for (const std::string& line : split_lines(concat(outcome.ending.what, "\n", outcome.output))) {
      if (contains(line, request_.known)) return line;
    }
    return std::nullopt;
  }

  void report_finding(const Finding& finding) {
    const Ending& ending = finding.outcome.ending;
    if (const auto line = known_line(finding.outcome); line && is_failure(ending.verdict)) {
      report_ending(finding, ending.verdict, printable(ending.what),
                    concat("It is known, so it is not explained: ", printable(*line), "\n"));
      return;
    }
    const Replay replay = guest_.shrunk_replay(launch_, finding);
    Rerun shown = rerun(guest_.program(), replay, launch_.files);
    if (replay.verdict == Verdict::unsupported) {
      report_.status = ExitStatus::error;
      report_.headline = shown.ending;
      return;
    }
    report_ending(finding, replay.verdict, shown.ending, shown.trace);
    report_.replay = replay;
    report_.account = std::move(shown);
  }

  void report_ending(const Finding& finding, Verdict verdict, const std::string& ending, const std::string& trace) {
    conclude(status_of(verdict), concat(is_failure(verdict) ? "FAILED: " : "INCONCLUSIVE: ", ending));
    const std::string model = concat(" under the ", model_name(isa_, launch_.cpu->name), " model");
    report_.text += finding.outcome.started_threads ? concat("Found in schedule ", finding.schedule, model, ".")
                                                    : concat("That was in the program's start-up", model,
                                                             ", before there was any schedule to choose.");
    report_.text += "\n\n" + trace;
    report_limits();
    if (request_.keep_going) report_counts();
    report_.repeat = command_to_repeat(launch_.cpu, exhaustion_ ? exhaustion_->sample->schedules : finding.schedule);
    report_.text += concat("repeat: ", report_.repeat, "\n");
  }

  const SearchRequest& request_;
  const Guest& guest_;
  const Strings& more_;
  const Isa& isa_;
  Clock::time_point start_ = Clock::now();
  Launch launch_;  // Its CPU is that of the finding.
  SearchResult total_;
  std::vector<Sample> samples_;
  std::optional<Exhaustion> exhaustion_;
  std::uint64_t budget_spent_ = 0;  // Schedules, less those that patience added.
  std::string searched_;
  bool has_warned_ = false;
  SearchReport report_;
};

}  // namespace

SearchReport explore_guest(const SearchRequest& request, const Guest& guest, const Strings& more) {
  return Exploration(request, guest, more).run();
}

}  // namespace fastlock::explorer
