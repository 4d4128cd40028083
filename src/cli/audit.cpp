// fastlock audit: lists the trials of the matrix's lock, or of any program, and hands them to the explorer.
#include <iostream>

#include "cli/exhaustive_options.hpp"
#include "command/audit_plan.hpp"
#include "command/explorer_summaries.hpp"
#include "command/guest_arguments.hpp"
#include "command/hand_over.hpp"
#include "command/java_arguments.hpp"
#include "runner/matrix/exhaustive_tests.hpp"
#include "runner/matrix/explore_tests.hpp"
#include "runner/matrix/selection.hpp"

namespace fastlock::cli {
namespace {

std::string value_of(const Strings& words, std::string_view option) {
  const auto found = std::ranges::find(words, option);
  return words.end() - found < 2 ? "" : found[1];
}

Strings auditable_targets(const runner::Tree& tree) {
  Strings names = tree.configured_targets();
  std::erase_if(names, [&](const auto& name) { return tree.target(name).explored.empty(); });
  return names;
}

Strings explored_targets(const runner::Tree& tree) {
  for (const auto& target : tree.targets) {
    if (!target.explored.empty() && !target.configured)
      std::cout << concat("note: ", target.name, " is not in this build, so it is not audited\n");
  }
  Strings names = auditable_targets(tree);
  if (names.empty()) throw Error("the explorer runs none of this build's targets");
  return names;
}

// Each target's tests in the explorer, apart from the controls, which must fail.
std::vector<AuditPlan::Subject> subjects_of_matrix(const runner::Tree& tree, Strings targets) {
  if (targets.empty()) targets = explored_targets(tree);
  for (const std::string& target : targets) {
    if (tree.target(target).explored.empty()) throw Error(concat("the explorer does not run target ", target));
  }
  std::map<std::pair<std::string, std::string>, AuditPlan::Subject> subjects;
  for (const auto& test : runner::select_tests(tree, {targets, {}, {std::string(runner::explore_suite)}}).tests) {
    if (test.is_unbuilt_target())
      throw Error(concat(test.target, " is not built: run ci/matrix --target ", test.target));
    if (!runner::explored_program(test) || test.is_control()) continue;
    const auto command = runner::guest_of(test);
    AuditPlan::Subject& subject = subjects[{test.target, command.arguments[0]}];
    subject.title = concat(test.target, ", ", fs::path(command.arguments[0]).filename().string());
    subject.guest.cpu = tree.target(test.target).atomics;
    const auto schedules = parse_integer(value_of(test.command.arguments, "--schedules")).value_or(1);
    subject.trials.push_back({test.case_name(), concat(test.case_name(), " (", test.mode, ")"), command.environment,
                              command.arguments, static_cast<std::int64_t>(schedules),
                              !runner::can_be_exhausted(test)});
  }
  std::vector<AuditPlan::Subject> all;
  all.reserve(subjects.size());
  for (auto& [key, subject] : subjects) all.push_back(std::move(subject));
  return all;
}

ExitStatus plan_audit(CommandLine& line) {
  Strings targets;
  AuditPlan plan;
  GuestArguments guest;
  line.option("--target", "T", "Without PROGRAM: only this target (every one that the explorer runs)", targets);
  line.list_values("--target", [] { return auditable_targets(runner::find_tree()); });
  line.option("--schedules", "N", "Give up on a barrier after about N schedules (10000)", plan.schedules, 100,
              INT64_MAX);
  line.option("--ignore", "DIR", "Leave out the source files under this directory", plan.ignored);
  ExhaustiveOptions exhaustive;
  exhaustive.declare(line, "Then run every schedule without each barrier that no sample has caught");
  JavaArguments java;
  java.declare(line);
  line.example("--target aarch64", "Audit the barriers of one port of the library");
  line.example("--cpu lse -- ./test", "Audit those of any program");
  guest.parse(line);
  if (java != JavaArguments{}) {
    if (exhaustive.arguments.is_wanted || !plan.ignored.empty() || !guest.cpu.empty() || !guest.from.empty())
      throw Error("--exhaustive, --ignore, --cpu and --from cannot go with the options for jcstress tests");
    hand_over(line, explorer_program, java_audit_subcommand, line.arguments());
  }
  exhaustive.check();
  if (parse_integer(exhaustive.arguments.reorderings) == 0U)
    throw Error("an audit needs --reorderings 1 or more, because without a reordering no barrier is missed");
  plan.exhaustive = exhaustive.arguments;
  plan.milliseconds = static_cast<std::int64_t>(exhaustive.seconds * 1000);
  plan.seed = guest.seed;
  plan.jobs = guest.jobs;
  for (const std::string& directory : plan.ignored) {
    std::error_code missing;
    if (!fs::is_directory(directory, missing))
      throw Error(concat("--ignore needs a directory, not ", shell_word(printable(directory))));
  }

  if (guest.arguments.empty()) {
    if (!guest.cpu.empty() || !guest.environment.empty()) throw Error("--cpu and --env need a program, after --");
    if (guest != GuestArguments{guest.seed, guest.jobs})
      throw Error("--sysroot, --share, --from and the limits need a program, after --");
    const auto tree = runner::find_tree();
    plan.ignored.insert(plan.ignored.end(), tree.harness.begin(), tree.harness.end());
    plan.subjects = subjects_of_matrix(tree, targets);
  } else {
    if (!targets.empty()) throw Error("--target is for the matrix, and cannot go with a program");
    const AuditPlan::Trial trial{"", "the program", guest.environment, guest.arguments, plan.schedules};
    plan.subjects = {{printable(guest.arguments[0]), guest, {trial}}};
  }
  hand_over(line, explorer_program, audit_plan_subcommand, words_of(plan));
}

const Subcommand audit_subcommand("audit", audit_summary, plan_audit);

}  // namespace
}  // namespace fastlock::cli
