// The tests of a program that a project has given to fastlock_add_tests(), in one row of the matrix.
// The variables FASTLOCK_* are for conformance/adapters/program_hooks.cpp, which is linked into the program.
#include "runner/matrix/program_tests.hpp"

#include <fnmatch.h>

#include "base/error.hpp"
#include "runner/matrix/ctest_file.hpp"
#include "runner/matrix/google_cases.hpp"
#include "runner/matrix/sampling.hpp"

namespace fastlock::runner {
namespace {

Strings followed_by(Strings first, const Strings& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// What differs between the cases of a program.
struct ProgramCase {
  std::string name;
  Strings arguments{};
  Strings environment{};
  std::string proof{};
};

class ProgramTests {
 public:
  explicit ProgramTests(const ProgramInRow& program) : program_(program) {}

  std::string file() {
    const auto chosen = program_.is_whole ? std::nullopt : list({});
    if (!chosen) return run_entry({"main"}) + search_entry({"main"});
    if (chosen->empty()) {
      throw Error(concat(program_.mode, " lists no GoogleTest case for ", program_.target,
                         ". If it should run as one test, add WHOLE to fastlock_add_tests"));
    }
    // GoogleTest's shards count the cases that the project's own filter leaves out, too.
    const auto is_filter = [](const std::string& word) { return contains(lower_case(word), "gtest_filter="); };
    Strings runnable =
        std::ranges::any_of(own_words(), is_filter) ? list({"--gtest_filter=*"}).value_or(*chosen) : *chosen;
    std::erase_if(runnable, [&](const auto& name) { return is_disabled(name); });
    std::string text;
    for (const auto& name : *chosen) text += entries_of_case(name, runnable);
    return text;
  }

 private:
  Strings own_words() const { return followed_by(program_.command.arguments, program_.command.environment); }

  bool is_disabled(const std::string& name) const {
    return is_disabled_case(name) && !contains(own_words(), "--gtest_also_run_disabled_tests") &&
           !contains(own_words(), "GTEST_ALSO_RUN_DISABLED_TESTS=1");
  }

  // The caller's own settings of GoogleTest change nothing.
  Strings environment(const Strings& more) const {
    Strings all{"GTEST_FILTER=*", "GTEST_COLOR=no", "GTEST_BRIEF=0", "GTEST_TOTAL_SHARDS=1", "GTEST_SHARD_INDEX=0"};
    if (program_.emulated) all.push_back("FASTLOCK_EMULATOR=" + shell_words(program_.launcher));
    return followed_by(followed_by(all, program_.command.environment), more);
  }

  // Nothing if it does not use GoogleTest.
  std::optional<Strings> list(const Strings& more) const {
    const auto words = followed_by(followed_by(program_.launcher, program_.command.arguments), more);
    const auto [exit, output] = capture(
        {followed_by(words, {"--gtest_list_tests"}), environment({"FASTLOCK_LISTING=1"}), program_.command.directory},
        program_.time_limit);
    if (!exit.succeeded()) {
      throw Error(concat("cannot list the cases of ", program_.mode, " for ", program_.target, " (", exit.describe(),
                         "). If it should run as one test, add WHOLE to fastlock_add_tests. It printed:\n",
                         printable_lines(output.substr(0, 2000))));
    }
    if (contains(output, "fastlock: no GoogleTest\n")) return std::nullopt;
    return cases_in_listing(output);
  }

  std::string entries_of_case(const std::string& name, const Strings& runnable) const {
    if (is_disabled(name))
      return inapplicable_entry(run_suite, name, "it is disabled") +
             inapplicable_entry(explore_suite, name, "it is disabled");
    const ProgramCase one{name,
                          {filter_for_case(name), "--gtest_color=no", "--gtest_brief=0"},  // The proof needs both.
                          followed_by({"FASTLOCK_ONE_CASE=1"}, shard_for_case(name, runnable)),
                          "[       OK ] " + name};
    const auto leaves_out = [&](const auto& glob) { return fnmatch(glob.c_str(), name.c_str(), 0) == 0; };
    return run_entry(one) + (std::ranges::any_of(program_.not_explored, leaves_out)
                                 ? inapplicable_entry(explore_suite, name, "NOT_EXPLORED names it")
                                 : search_entry(one));
  }

  std::string run_entry(const ProgramCase& one) const {
    Test test;
    // The runner may start QEMU elsewhere, to collect its core.
    if (program_.emulated) test.command.arguments = {"env", "-C", program_.command.directory};
    for (const auto* words : {&program_.launcher, &program_.command.arguments, &one.arguments})
      test.command.arguments = followed_by(test.command.arguments, *words);
    test.command.environment = environment(one.environment);
    test.proof = one.proof;
    if (!test.proof.empty()) test.properties["SKIP_RETURN_CODE"] = {"77"};
    return entry(run_suite, one.name, test);
  }

  // Half of the time is left for explaining a failure.
  std::string search_entry(const ProgramCase& one) const {
    Test test;
    auto& words = test.command.arguments;
    words = followed_by(program_.explorer, {"--schedules", concat(program_.schedules), "--seconds",
                                            with_decimals(program_.time_limit.count() / 2, 1)});
    for (const auto& variable : followed_by(program_.command.environment, one.environment))
      words.insert(words.end(), {"--env", variable});
    words.emplace_back("--");
    words = followed_by(followed_by(words, program_.command.arguments), one.arguments);
    test.proof = proof_of_whole_budget(program_.schedules);
    test.properties["SKIP_REGULAR_EXPRESSION"] = {
        concat("(^|\n)no failure under the [^\n]* model: ", search_without_thread),
        concat("(^|\n)outcome in [^\n]*: ", search_of_skipped_case, "\n(.*\n)?no failure")};
    return entry(explore_suite, one.name, test);
  }

  std::string inapplicable_entry(std::string_view suite, const std::string& name, const std::string& reason) const {
    Test test;
    test.command = {followed_by(program_.launcher, {program_.command.arguments.at(0)}),
                    {"FASTLOCK_NOT_APPLICABLE=" + reason}};
    test.proof = "NOT APPLICABLE: ";
    test.properties["SKIP_RETURN_CODE"] = {"77"};
    return entry(suite, name, test);
  }

  std::string entry(std::string_view suite, const std::string& name, Test test) const {
    if (!contains(program_.suites, suite)) return "";
    test.name = concat(row_name(program_.target, program_.mode), suite == run_suite ? ".Run." : ".Explore.", name);
    if (!test.proof.empty())
      test.command.arguments = followed_by({"sh", program_.verdict_script, "run", test.proof}, test.command.arguments);
    test.command.directory = program_.command.directory;
    test.time_limit = program_.time_limit;
    test.properties["LABELS"] = {program_.target, program_.mode, std::string(suite)};
    return ctest_entry(test);
  }

  const ProgramInRow& program_;
};

}  // namespace

std::string ctest_file_of(const ProgramInRow& program) { return ProgramTests(program).file(); }

}  // namespace fastlock::runner
