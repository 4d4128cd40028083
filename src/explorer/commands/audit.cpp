// fastlock audit: weakens each barrier of the matrix's lock, or of any program, and searches for a failure.
#include "explorer/audit/audit.hpp"

#include <filesystem>
#include <iostream>

#include "base/progress_line.hpp"
#include "base/text.hpp"
#include "command/explorer_summaries.hpp"
#include "explorer/audit/table.hpp"
#include "explorer/commands/guest.hpp"
#include "explorer/replay/rerun.hpp"
#include "runner/matrix/explore_tests.hpp"
#include "runner/matrix/selection.hpp"

namespace fastlock::explorer {
namespace {

// One program on one CPU model, and the ways to run it.
struct Subject {
  struct Run {
    std::string scenario;
    std::string name;
    GuestOptions guest;
    std::uint64_t schedules;
  };

  std::string title;
  std::vector<Run> runs;
};

std::string value_of(const Strings& words, std::string_view option) {
  const auto found = std::ranges::find(words, option);
  return words.end() - found < 2 ? "" : found[1];
}

Strings explored_targets(const runner::Tree& tree) {
  Strings names;
  for (const auto& target : tree.targets) {
    if (target.explored.empty()) continue;
    if (target.configured) {
      names.push_back(target.name);
    } else {
      std::cout << concat("note: ", target.name, " is not in this build, so it is not audited\n");
    }
  }
  if (names.empty()) throw Error("the explorer runs none of this build's targets");
  return names;
}

// Each target's tests in the explorer, apart from the controls, which must fail.
std::vector<Subject> subjects_of_matrix(const runner::Tree& tree, Strings targets) {
  if (targets.empty()) targets = explored_targets(tree);
  for (const std::string& target : targets) {
    if (tree.target(target).explored.empty()) throw Error(concat("the explorer does not run target ", target));
  }
  std::map<std::pair<std::string, std::string>, Subject> subjects;
  for (const auto& test : runner::select_tests(tree, {targets, {}, {std::string(runner::explore_suite)}}).tests) {
    if (test.is_unbuilt_target())
      throw Error(concat(test.target, " is not built: run ci/matrix --target ", test.target));
    if (!runner::explored_program(test) || test.properties.contains("PASS_REGULAR_EXPRESSION")) continue;
    const auto command = runner::guest_of(test);
    const GuestOptions guest{
        .cpu = tree.target(test.target).atomics, .environment = command.environment, .arguments = command.arguments};
    Subject& subject = subjects[{test.target, command.arguments[0]}];
    subject.title = concat(test.target, ", ", fs::path(command.arguments[0]).filename().string());
    subject.runs.push_back({test.case_name(), concat(test.case_name(), " (", test.mode, ")"), guest,
                            parse_integer(value_of(test.command.arguments, "--schedules")).value_or(1)});
  }
  std::vector<Subject> all;
  all.reserve(subjects.size());
  for (auto& [key, subject] : subjects) all.push_back(std::move(subject));
  return all;
}

class Auditor {
 public:
  Auditor(std::string command, Strings ignored, AuditOptions options)
      : command_(std::move(command)), ignored_(std::move(ignored)), options_(std::move(options)) {}

  void add(const Subject& subject) {
    const GuestOptions& first = subject.runs.front().guest;
    const Program program = load_program(first.arguments[0]);
    const auto cpus = first.cpus(program);
    std::cout << first.note(program);
    for (const CpuModel* cpu : cpus) {
      std::cout << concat(subject.title, ", under the ", model_name(*program.isa, cpu->name), " model\n") << std::flush;
      try {
        audit_on(subject, program, *cpu);
      } catch (const BrokenTrial& broken) {
        if (broken.ending.needs_newer_cpu && cpu != cpus.back()) {
          std::cout << concat("note: ", broken.ending.what, ", so that CPU is left out\n\n");
        } else {
          report_broken(subject.runs[broken.trial], *cpu, broken.ending);
        }
      }
    }
  }

  ExitStatus finish() const {
    if (audited_ == 0 && status_ != ExitStatus::passed) return status_;
    if (audited_ == 0)
      throw Error(
          "found no atomic or barrier instruction that has a source line: compile with -g, and check any --ignore");
    std::cout << "Code without debug information, such as the C library's, is not audited.\n"
                 "A survivor is not shown to be needed. That does not make it safe to remove.\n";
    if (unexplained_ > 0) {
      std::cout << concat("FAILED: ", count_of(unexplained_, "site"),
                          " without a reason. Add a test that needs each, or give the reason in a comment beside it, "
                          "such as // audit(acquire): REASON or // audit(unreached): REASON\n");
    }
    return unexplained_ > 0 ? ExitStatus::failed : status_;
  }

 private:
  void audit_on(const Subject& subject, const Program& program, const CpuModel& cpu) {
    const BarrierSites sites = find_sites(program, cpu, ignored_);
    if (sites.all.empty()) {
      std::cout << "barriers unchecked: no atomic or barrier instruction has a source line\n\n";
      return;
    }
    std::vector<Trial> trials;
    for (const Subject::Run& run : subject.runs) {
      trials.push_back({run.scenario, run.name, run.guest.launch(program), run.schedules});
      trials.back().launch.cpu = &cpu;
    }
    const AuditTable table = audit_table(sites, trials, with_progress(sites, trials));
    std::cout << table.text << '\n' << std::flush;
    unexplained_ += table.unexplained;
    ++audited_;
  }

  std::vector<SiteResult> with_progress(const BarrierSites& sites, const std::vector<Trial>& trials) const {
    ProgressLine progress;
    AuditOptions options = options_;
    options.progress = [&](const std::string& stage) {
      if (progress.is_due()) progress.show(stage);
    };
    return audit(sites, trials, options);
  }

  void report_broken(const Subject::Run& run, const CpuModel& cpu, const Ending& ending) {
    if (ending.verdict == Verdict::unsupported) throw Error(ending.what);
    if (status_ != ExitStatus::failed) status_ = status_of(ending.verdict);
    std::cout << concat(is_failure(ending.verdict) ? "FAILED: " : "INCONCLUSIVE: ", run.name,
                        " does not pass with nothing weakened: ", ending.what,
                        "\nsearch for it: ", shell_word(command_), " explore --seconds 60 ",
                        cpu.name.empty() ? "" : concat("--cpu ", cpu.name, " "), run.guest.as_words(), "\n\n");
  }

  std::string command_;
  Strings ignored_;
  AuditOptions options_;
  std::size_t audited_ = 0;
  std::size_t unexplained_ = 0;
  ExitStatus status_ = ExitStatus::passed;
};

ExitStatus audit_command(CommandLine& line) {
  Strings targets;
  Strings ignored;
  std::int64_t schedules = 10'000;
  GuestOptions guest;
  line.option("--target", "T", "Without PROGRAM: only this target (every one that the explorer runs)", targets);
  line.option("--schedules", "N", "Give up on a barrier after about N schedules (10000)", schedules, 100, INT64_MAX);
  line.option("--ignore", "DIR", "Leave out the source files under this directory", ignored);
  guest.parse(line);
  for (const std::string& directory : ignored) {
    std::error_code missing;
    if (!std::filesystem::is_directory(directory, missing))
      throw Error(concat("--ignore needs a directory, not ", shell_word(printable(directory))));
  }

  std::vector<Subject> subjects;
  if (guest.arguments.empty()) {
    if (!guest.cpu.empty() || !guest.environment.empty()) throw Error("--cpu and --env need a program, after --");
    const auto tree = runner::find_tree();
    ignored.insert(ignored.end(), tree.harness.begin(), tree.harness.end());
    subjects = subjects_of_matrix(tree, targets);
  } else {
    if (!targets.empty()) throw Error("--target is for the matrix, and cannot go with a program");
    subjects = {{printable(guest.arguments[0]), {{"", "the program", guest, static_cast<std::uint64_t>(schedules)}}}};
  }
  Auditor auditor(line.program(), ignored,
                  {static_cast<std::uint64_t>(schedules), static_cast<std::uint64_t>(guest.seed),
                   static_cast<unsigned>(guest.jobs)});
  for (const Subject& subject : subjects) auditor.add(subject);
  return auditor.finish();
}

const cli::Subcommand audit_subcommand("audit", cli::audit_summary, audit_command);

}  // namespace
}  // namespace fastlock::explorer
