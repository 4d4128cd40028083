// Packs one target's static programs, and a script that runs them, for a machine with no toolchain.
#include "runner/tools/bundle.hpp"

#include <cmath>

#include "runner/matrix/explore_tests.hpp"
#include "runner/matrix/test_files.hpp"
#include "runner/results/results_file.hpp"
#include "runner/run/plan.hpp"
#include "runner/run/verdict_script.hpp"

namespace fastlock::runner {
namespace {

constexpr std::string_view run_script =
#include "bundle_run.sh.inc"
    ;

// Where the test's program is among its arguments, if a shell can run and judge the test without CTest.
std::optional<std::size_t> portable_program(const Test& test, const Tree& tree) {
  if (test.is_unbuilt_target()) throw Error(concat(test.target, " is not built: run ci/matrix --target ", test.target));
  const auto position = program_position(test, tree);
  if (!position) throw Error(concat("the program of ", test.name, " is missing from ", tree.root.string()));
  for (const char* property : {"WILL_FAIL", "PASS_REGULAR_EXPRESSION", "FAIL_REGULAR_EXPRESSION", "DISABLED"}) {
    if (test.properties.contains(property)) return std::nullopt;
  }
  return needs_dynamic_loader(test.command.arguments[*position]) ? std::nullopt : position;
}

// A line of each_test(), which the script calls in the bundle's directory.
std::string script_line(std::size_t number, const Test& test, const Tree& tree) {
  Strings words{concat(number), test.name, with_decimals(std::ceil(test.time_limit.count()), 0), test.proof};
  const auto& [arguments, environment, directory, keeps_orphans] = test.command;
  words.insert(words.end(), environment.begin(), environment.end());
  words.insert(words.end(), arguments.begin() + static_cast<std::ptrdiff_t>(program_position(test, tree).value_or(0)),
               arguments.end());
  for (auto& word : words) word = replace_all(word, tree.root.string() + "/", "./");
  return concat("  \"$1\" ", shell_words(words), '\n');
}

Selection select_portable_tests(const Tree& tree, const Target& target) {
  if (!target.sanitizers.empty()) throw Error(target.name + " cannot be bundled: sanitizers do not link statically");
  auto suites = tree.suites;
  std::erase(suites, explore_suite);  // The explorer gives the same result on any machine.
  auto selection = select_tests(tree, {{target.name}, {}, suites});
  std::erase_if(selection.tests, [&](const Test& test) {
    if (portable_program(test, tree)) return false;
    selection.left_out.push_back(test.name);
    return true;
  });
  if (selection.tests.empty()) throw Error(target.name + " has no test with a static program");
  return selection;
}

}  // namespace

Results write_bundle(const Tree& tree, const std::string& target, const fs::path& archive) {
  auto selection = select_portable_tests(tree, tree.target(target));
  require_tools(tree, {target});
  auto plan = plan_run(tree, selection, {.command = "run.sh of the bundle for " + target});
  for (auto& test : plan.tests) test.repeat = shell_words({"./run.sh", "--out", "/tmp/fastlock-repeat", test.name});

  const ScratchDirectory scratch;
  const auto directory = scratch.path() / ("fastlock-" + target);
  auto list = concat("# The tests of this bundle, for run.sh.\nbundle=", plan.runs[0].id,
                     "\ncpu=", shell_words({tree.target(target).cpu}), "\neach_test() {\n");
  for (std::size_t number = 0; number < selection.tests.size(); ++number) {
    list += script_line(number, selection.tests[number], tree);
    copy_files_used(selection.tests[number], tree, directory);
  }
  write_file(directory / "tests.sh", list + "}\n");
  write_file(directory / "plan.json", results_json(plan));
  write_file(directory / "verdict.sh", verdict_script);
  write_file(directory / "run.sh", run_script);
  fs::permissions(directory / "run.sh", fs::perms::owner_exec, fs::perm_options::add);

  const auto packed = scratch.path() / "bundle.tar.gz";
  const auto tar = capture(
      {{"tar", "--owner=0", "--group=0", "--mode=a+rX", "-czf", packed, directory.filename()}, {}, scratch.path()},
      Seconds(600));
  if (!tar.exit.succeeded()) throw Error("tar failed: " + tar.output);
  write_file(archive, read_file(packed));
  return plan;
}

}  // namespace fastlock::runner
