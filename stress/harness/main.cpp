// The stress program of one target. CTest, `fastlock stress` and the explorer all run it.
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string_view>

#include "harness/lock_under_test.hpp"
#include "harness/report.hpp"
#include "support/fork_server.hpp"

namespace stress {
namespace {

constexpr const char* usage = "usage: stress SCENARIO [--seconds N] [--seed N] [--once] [--json]\n       stress --list";

struct Request {
  const Scenario* scenario = nullptr;
  Sampling sampling{.seconds = 1};
  bool once = false;
  bool list = false;
  bool json = false;
};

template <class Number>
void read_number(std::string_view option, std::string_view text, Number& number) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc{} || end != text.end() || text.find_first_not_of("0123456789.") != std::string_view::npos) {
    throw std::invalid_argument(std::string(option) + " needs a number, not '" + std::string(text) + "'");
  }
}

const Scenario* find_scenario(std::string_view name) {
  for (const Scenario* scenario : Scenario::all()) {
    if (scenario->name == name) return scenario;
  }
  throw std::invalid_argument("unknown scenario or option '" + std::string(name) + "'");
}

// The last value of an option counts, so that the runner can add to a CTest command.
Request read_request(const std::vector<std::string_view>& words) {
  Request request;
  for (std::size_t index = 0; index < words.size(); ++index) {
    const std::string_view word = words[index];
    const auto value = [&] { return ++index < words.size() ? words[index] : ""; };
    if (word == "--seconds") {
      read_number(word, value(), request.sampling.seconds);
    } else if (word == "--seed") {
      read_number(word, value(), request.sampling.seed);
    } else if (word == "--once") {
      request.once = true;
    } else if (word == "--json") {
      request.json = true;
    } else if (word == "--list") {
      request.list = true;
    } else if (request.scenario) {
      throw std::invalid_argument("unexpected '" + std::string(word) + "' after the scenario");
    } else {
      request.scenario = find_scenario(word);
    }
  }
  if (!request.list && !request.scenario) throw std::invalid_argument("name a scenario");
  return request;
}

// A static program's first throw sorts its unwind tables. Before the first thread, the explorer pays for that only
// once.
void throw_once() {
  try {
    throw std::exception();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
  }
}

// The words before -- are for the explorer: see toolchains/cmake/list_tests.cmake.
void list_tests(const Scenario& scenario) {
  if (scenario.limits.has_fibers && Lock::second_form() != conformance::Form::on_fibers) return;
  const char* name = scenario.name.c_str();
  std::printf("Stress.%s %s --seconds 0.01 --seed 1 --json\nExplore.%s ", name, name, name);
  if (Lock::supports(scenario.limits.needs))
    std::printf("%s--schedules %u -- ", scenario.is_control() ? "control " : "", scenario.limits.schedules);
  std::printf("%s --once\n", name);
}

Status run(Request request) {
  if (request.list) {
    for (const Scenario* scenario : Scenario::all()) list_tests(*scenario);
    return Status::passed;
  }
  const Scenario& scenario = *request.scenario;
  set_up_lock(scenario, request.sampling, !request.once);
  const bool throws = scenario.limits.throws || includes(scenario.limits.needs, Features::interrupt | Features::wait);
  if (request.once && throws) throw_once();
  const Tally tally = request.once ? run_once(scenario, request.sampling) : sample(scenario, request.sampling);
  const Verdict verdict = request.once ? judge_once(scenario, tally) : judge(scenario, tally);
  if (!request.once || verdict.status != Status::passed) {
    if (request.json) std::fputs(report_as_json(scenario, tally, request.sampling.seed).c_str(), stdout);
    std::fputs(report(scenario, tally, request.sampling.seed, verdict).c_str(), stdout);
  }
  // The explorer would run the static destructors in every schedule.
  if (request.once && verdict.status == Status::passed) std::_Exit(0);
  scenario.cast->renew(0);  // A static destructor would come after this thread has left the lock's runtime.
  return verdict.status;
}

// For a fork server: the harness's whole course, with no lock.
void warm_up() {
  int (*const idle)(int&) = [](int&) { return 0; };
  const Scenario scenario(actors(idle, idle), {{{0, 0}, acceptable, ""}}, {.most_samples = 2});
  const Tally tally = sample(scenario, {.seconds = 1});
  report_as_json(scenario, tally, 0);
  report(scenario, tally, 0, judge(scenario, tally));
}

}  // namespace
}  // namespace stress

int main(int argc, char** argv) {
  if (conformance::is_fork_server()) conformance::serve_forks(argc, argv, stress::warm_up);
  stress::Request request;
  try {
    request = stress::read_request({argv + 1, argv + argc});
  } catch (const std::invalid_argument& error) {
    std::fprintf(stderr, "stress: %s\n%s\n", error.what(), stress::usage);
    return static_cast<int>(stress::Status::bad_usage);
  }
  return static_cast<int>(stress::run(request));
}
