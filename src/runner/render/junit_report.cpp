// Results as JUnit XML.
#include "runner/render/junit_report.hpp"

#include "runner/render/bounds_table.hpp"
#include "runner/render/markup.hpp"
#include "runner/render/phrases.hpp"

namespace fastlock::runner {
namespace {

struct Cases {
  int tests = 0;
  int failures = 0;
  int errors = 0;
  int skipped = 0;
  double seconds = 0;

  void count(const TestResult& test) {
    ++tests;
    seconds += test.seconds;
    if (test.verdict == TestVerdict::not_applicable) {
      ++skipped;
    } else if (test.verdict != TestVerdict::passed) {
      ++(is_error(test) ? errors : failures);
    }
  }
  std::string around(std::string_view tag, const std::string& name, const std::string& content) const {
    return element(tag,
                   {{"name", name},
                    {"tests", concat(tests)},
                    {"failures", concat(failures)},
                    {"errors", concat(errors)},
                    {"skipped", concat(skipped)},
                    {"time", with_decimals(seconds, 3)}},
                   "\n" + content) +
           "\n";
  }
  static bool is_error(const TestResult& test) {
    return test.verdict != TestVerdict::failed && test.verdict != TestVerdict::hung;
  }
};

std::string test_case(const TestResult& test) {
  std::string problem;
  if (test.verdict == TestVerdict::not_applicable) {
    problem = element("skipped", {{"message", "not applicable: " + test.reason}}, "");
  } else if (test.verdict != TestVerdict::passed) {
    const auto text =
        concat(test.output, '\n', test.evidence.empty() ? "" : "saved: " + join(test.evidence) + "\n",
               test.explore.empty() ? "" : "explore: " + test.explore + "\n", "repeat: ", test.repeat, '\n');
    problem = element(Cases::is_error(test) ? "error" : "failure",
                      {{"type", name_of(test.verdict)}, {"message", headline(test)}}, escaped(text));
  }
  const auto extent = extent_of_search(test);
  const auto cell = test.is_unbuilt_target() ? test.target : join({test.target, test.mode, test.suite}, ".");
  return element("testcase", {{"name", test.name}, {"classname", cell}, {"time", with_decimals(test.seconds, 3)}},
                 problem + (extent.empty() ? "" : text_element("system-out", extent))) +
         "\n";
}

std::string properties(const Results& results, const Run& run, const Toolchain& toolchain) {
  std::string markup;
  const auto add = [&](const std::string& name, const std::string& value) {
    markup += element("property", {{"name", name}, {"value", value}}, "");
  };
  add("commit", results.commit);
  add("compiler", toolchain.compiler);
  add("ran", toolchain.emulator.empty() ? "native" : toolchain.emulator);
  add("cpu", run.machine.model);
  if (run.seed) add("seed", concat(*run.seed));
  if (run.schedules) add("schedules", concat(*run.schedules));
  if (!run.exhaustive.empty()) add("exhaustive", run.exhaustive);
  if (!run.stopped_by.empty()) add("stopped_by", run.stopped_by);
  return element("properties", {}, markup) + "\n";
}

}  // namespace

std::string junit_report(const Results& results) {
  std::map<std::pair<std::string, std::size_t>, std::vector<const TestResult*>> by_target_and_run;
  for (const auto& test : results.tests) by_target_and_run[{test.target, test.run}].push_back(&test);

  Cases all;
  std::string suites;
  for (const auto& [key, tests] : by_target_and_run) {
    const auto& run = results.runs[key.second];
    const auto toolchain = std::ranges::find(run.toolchains, key.first, &Toolchain::target);
    auto content = toolchain == run.toolchains.end() ? "" : properties(results, run, *toolchain);
    Cases cases;
    for (const auto* test : tests) {
      cases.count(*test);
      all.count(*test);
      content += test_case(*test);
    }
    suites += cases.around("testsuite", key.first, content);
  }
  return "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n" + all.around("testsuites", "fastlock", suites);
}

}  // namespace fastlock::runner
