// Carries out the plan that fastlock audit has made, and prints a table for each program and CPU model.
#include "explorer/audit/audit.hpp"

#include <iostream>

#include "base/progress_line.hpp"
#include "base/text.hpp"
#include "command/audit_plan.hpp"
#include "command/explorer_summaries.hpp"
#include "command/hand_over.hpp"
#include "explorer/audit/table.hpp"
#include "explorer/commands/exhaustion.hpp"
#include "explorer/commands/guest.hpp"
#include "explorer/core/scripted_policy.hpp"
#include "explorer/machine/machine.hpp"
#include "explorer/replay/rerun.hpp"

namespace fastlock::explorer {
namespace {

using cli::AuditPlan;

cli::GuestArguments guest_of(const AuditPlan::Subject& subject, const AuditPlan::Trial& trial) {
  cli::GuestArguments guest = subject.guest;
  guest.environment = trial.environment;
  guest.arguments = trial.arguments;
  return guest;
}

// Those that it loads when its threads run in turn. They are at the same addresses in every schedule, unless threads
// race to load them.
std::vector<Module> modules_of(const Launch& launch) {
  Machine machine(launch);
  ScriptedPolicy in_turn({});
  machine.run(in_turn);
  return machine.modules();
}

AuditOptions options_of(const AuditPlan& plan) {
  AuditOptions options{static_cast<std::uint64_t>(plan.schedules), static_cast<std::uint64_t>(plan.seed),
                       static_cast<unsigned>(plan.jobs)};
  if (plan.exhaustive.is_wanted) options.exhaustive = options_for(plan.exhaustive);
  options.time_to_exhaust = std::chrono::milliseconds(plan.milliseconds);
  return options;
}

class Auditor {
 public:
  Auditor(std::string command, const AuditPlan& plan)
      : command_(std::move(command)), plan_(plan), options_(options_of(plan)) {}

  void add(const AuditPlan::Subject& subject) {
    const Guest guest(guest_of(subject, subject.trials.front()));
    const auto cpus = guest.cpus();
    std::cout << guest.note();
    for (const CpuModel* cpu : cpus) {
      std::cout << concat(subject.title, ", under the ", model_name(*guest.program().isa, cpu->name), " model\n")
                << std::flush;
      try {
        audit_on(subject, guest, *cpu);
      } catch (const BrokenTrial& broken) {
        if (broken.ending.needs_newer_cpu && cpu != cpus.back()) {
          std::cout << concat("note: ", broken.ending.what, ", so that CPU is left out\n\n");
        } else {
          report_broken(subject, *cpu, broken);
        }
      }
    }
  }

  ExitStatus finish() const {
    const bool has_sites = source_sites_ + generated_sites_ != 0;
    if (!has_sites && status_ != ExitStatus::passed) return status_;
    if (!has_sites)
      throw Error(
          "found no atomic or barrier instruction that has a source line: compile with -g, and check any --ignore");
    std::cout << "Code without debug information, such as the C library's, is not audited.\n"
                 "A survivor is not shown to be needed. That does not make it safe to remove.\n";
    if (generated_sites_ > 0) std::cout << "In generated code, only the barriers that a schedule ran are found.\n";
    if (lone_ > 0) {
      std::cout
          << "The RISC-V manual promises no ordering for sc.aq without lr.aq, or for lr.rl without sc.rl. GCC 12\n"
             "emits such an sc.aq for a compare-exchange that acquires only on success: give it\n"
             "memory_order_acquire on failure too. In assembly, put .aq on the lr and .rl on the sc.\n";
    }
    if (unfinished_ > 0) {
      std::cout << concat("INCONCLUSIVE: ", count_of(unfinished_, "exhaustive search", "exhaustive searches"),
                          " did not finish. Try narrower bounds, or more --seconds\n");
    }
    if (lone_and_needed_ > 0) {
      std::cout << concat("FAILED: the program needs ", count_of(lone_and_needed_, "ordering"),
                          " that a CPU may ignore. Mend each, or accept it with // audit(lone): REASON\n");
    }
    if (unexplained_ > 0) {
      std::cout << concat("FAILED: ", count_of(unexplained_, "site"),
                          " without a reason. Add a test that needs each, or give the reason in a comment beside it, "
                          "such as // audit(acquire): REASON or // audit(unreached): REASON\n");
    }
    const ExitStatus status = judge_generated_code();
    return unexplained_ > 0 || lone_and_needed_ > 0 ? ExitStatus::failed : status;
  }

 private:
  // Nobody can give a reason there, so a doubt decides the status only where generated code is all that was audited.
  ExitStatus judge_generated_code() const {
    if (generated_in_doubt_ == 0) return status_;
    const bool decides = source_sites_ == 0;
    std::cout << concat(decides ? "INCONCLUSIVE: " : "warning: ", "the audit does not vouch for ",
                        count_of(generated_in_doubt_, "barrier"), " in generated code",
                        decides ? "\n" : ". That does not change the exit status, unless you add --ignore /\n");
    return decides && status_ == ExitStatus::passed ? ExitStatus::inconclusive : status_;
  }

  void audit_on(const AuditPlan::Subject& subject, const Guest& guest, const CpuModel& cpu) {
    std::vector<Trial> trials;
    for (const AuditPlan::Trial& trial : subject.trials) {
      trials.push_back({trial.scenario, trial.name, guest.launch_with(trial.arguments, trial.environment),
                        static_cast<std::uint64_t>(trial.schedules), trial.is_too_large});
      trials.back().launch.cpu = &cpu;
    }
    BarrierSites sites = find_sites(*guest.program().isa, modules_of(trials.front().launch), cpu, plan_.ignored);
    for (const std::string& library : sites.left_out) std::cout << concat("note: not audited: ", library, "\n");
    const std::size_t in_source = sites.all.size();
    std::vector<SiteResult> results;
    if (in_source != 0 || runs_generated_barriers(trials, options_.seed)) results = with_progress(sites, trials);
    if (const std::size_t late = sites.generated_late.size(); late != 0) {
      std::cout << concat("note: not audited: ", count_of(late, "atomic or barrier instruction"),
                          " that the program generated after its schedules began\n");
      generated_in_doubt_ += late;
    }
    if (sites.all.empty()) {
      std::cout << "barriers unchecked: no atomic or barrier instruction has a source line\n\n";
      return;
    }
    const AuditTable table = audit_table(sites, trials, results);
    const SearchLines searches = search_lines(sites, trials, results, describe);
    std::cout << table.text << searches.text;
    if (searches.assumptions) {
      std::cout << "An exhaustive search holds only within its bounds, and under the explorer's model. "
                << format_assumptions(*searches.assumptions, trials.front().launch);
    }
    std::cout << '\n' << std::flush;
    unfinished_ += searches.unfinished;
    if (unfinished_ > 0 && status_ == ExitStatus::passed) status_ = ExitStatus::inconclusive;
    unexplained_ += table.unexplained;
    lone_ += table.lone;
    lone_and_needed_ += table.lone_and_needed;
    generated_in_doubt_ += table.generated_in_doubt;
    source_sites_ += in_source;
    generated_sites_ += sites.all.size() - in_source;
  }

  std::vector<SiteResult> with_progress(BarrierSites& sites, const std::vector<Trial>& trials) const {
    ProgressLine progress;
    AuditOptions options = options_;
    options.progress = [&](const std::string& stage) {
      if (progress.is_due()) progress.show(stage);
    };
    return audit(sites, trials, options);
  }

  std::string search_options(const BrokenTrial& broken) const {
    if (!broken.in_exhaustive_search) return "--seconds 60 ";
    return concat(shell_words(plan_.exhaustive.words()), " --seconds ", 60 + 2 * plan_.milliseconds / 1000, " ");
  }

  void report_broken(const AuditPlan::Subject& subject, const CpuModel& cpu, const BrokenTrial& broken) {
    const AuditPlan::Trial& trial = subject.trials[broken.trial];
    const Ending& ending = broken.ending;
    if (ending.verdict == Verdict::unsupported) throw Error(ending.what);
    if (status_ != ExitStatus::failed) status_ = status_of(ending.verdict);
    std::cout << concat(is_failure(ending.verdict) ? "FAILED: " : "INCONCLUSIVE: ", trial.name,
                        " does not pass with nothing weakened: ", ending.what,
                        "\nsearch for it: ", shell_word(command_), " explore ", search_options(broken),
                        cpu.name.empty() ? "" : concat("--cpu ", cpu.name, " "), guest_words(guest_of(subject, trial)),
                        "\n\n")
              << std::flush;
  }

  std::string command_;
  const AuditPlan& plan_;
  AuditOptions options_;
  std::size_t source_sites_ = 0;
  std::size_t generated_sites_ = 0;
  std::size_t generated_in_doubt_ = 0;
  std::size_t unexplained_ = 0;
  std::size_t unfinished_ = 0;
  std::size_t lone_ = 0;
  std::size_t lone_and_needed_ = 0;
  ExitStatus status_ = ExitStatus::passed;
};

ExitStatus carry_out_plan(CommandLine& line) {
  const AuditPlan plan = cli::audit_plan_from(line.arguments());
  Auditor auditor(line.program(), plan);
  for (const AuditPlan::Subject& subject : plan.subjects) auditor.add(subject);
  return auditor.finish();
}

const cli::Subcommand plan_subcommand(cli::audit_plan_subcommand, "", carry_out_plan);

// Only the fastlock command can make a plan.
const cli::Subcommand audit_subcommand("audit", cli::audit_summary, [](CommandLine& line) {
  return cli::hand_over(line, "fastlock", "audit", line.arguments());
});

}  // namespace
}  // namespace fastlock::explorer
