// Measures the explorer on one of the lock's scenarios. Each figure is the median of interleaved rounds.
#include <algorithm>
#include <cstdio>
#include <ctime>

#include "base/text.hpp"
#include "explorer/search/search.hpp"
#include "explorer/tests/bench/explanation_time.hpp"
#include "explorer/tests/bench/hook_overhead.hpp"

namespace fastlock::explorer {
namespace {

constexpr const char* scenario = "guarded_increment";
constexpr int round_count = 7;

double seconds_on(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) / 1e9;
}
double wall_seconds() { return seconds_on(CLOCK_MONOTONIC); }
double cpu_seconds() { return seconds_on(CLOCK_PROCESS_CPUTIME_ID); }

struct SearchSpeed {
  double start_up;  // CPU seconds to the end of the first schedule.
  double per_cpu_second;
  double per_wall_second;
  double steps_per_schedule;
};

SearchSpeed measure_search(const Launch& launch, unsigned jobs) {
  // The rates leave out the first schedules, in which each job starts the program and translates its code.
  constexpr std::uint64_t warm_up = 500;
  constexpr std::uint64_t schedules = 4500;
  struct Mark {
    std::uint64_t done = 0;
    double cpu = cpu_seconds();
    double wall = wall_seconds();
  };
  const Mark start;
  Mark first;
  Mark warm;
  Mark last;
  const auto note_progress = [&](std::uint64_t done, std::uint64_t) {
    last = {done};
    if (done == 0) first = last;
    if (done <= warm_up) warm = last;
  };
  const SearchResult result = search(launch, {.budget = {schedules}, .jobs = jobs, .progress = note_progress});
  if (result.finding)
    throw Error(concat(launch.arguments.at(1), " did not pass: ", result.finding->outcome.ending.what));
  if (!result.started_threads) throw Error(concat(launch.arguments.at(1), " started no thread"));
  const auto timed = static_cast<double>(last.done - warm.done);
  return {first.cpu - start.cpu, timed / (last.cpu - warm.cpu), timed / (last.wall - warm.wall),
          static_cast<double>(result.steps) / schedules};
}

// A test program for the host, by default two threads that share a pthread mutex, as fastlock explore would run it.
SearchSpeed measure_twin(const std::string& name, const std::string& test = "mutex", bool checks_heap = true) {
  const Program program = load_program(FASTLOCK_HOST_GUESTS "/" + name);
  Launch launch{&program, &program.isa->cpus.front(), {name, test}, {"LD_BIND_NOW=1"}};
  launch.checks_heap = checks_heap;
  launch.files = std::make_shared<HostFiles>("/", std::vector<fs::path>());
  return measure_search(launch, 1);
}

template <typename Run>
double steps_per_cpu_second(Run run) {
  const double start = cpu_seconds();
  std::uint64_t steps = 0;
  while (steps < 10'000'000) steps += run();
  return static_cast<double>(steps) / (cpu_seconds() - start);
}

struct Figure {
  const char* name;
  double value;
  const char* unit;
  std::optional<double> target;
  bool higher_is_better;
};

std::vector<Figure> measure_round(const Launch& launch, HookOverhead& overhead) {
  const SearchSpeed one = measure_search(launch, 1);
  Launch unchecked = launch;
  unchecked.checks_heap = false;
  const SearchSpeed without_check = measure_search(unchecked, 1);
  const SearchSpeed two = measure_search(launch, 2);
  const double explored = steps_per_cpu_second([&] { return overhead.run_in_explorer(); });
  const double bare = steps_per_cpu_second([&] { return overhead.run_with_empty_hooks(); });
  const SearchSpeed linked = measure_twin("pthreads");
  const SearchSpeed dynamic = measure_twin("pthreads_dynamic");
  const SearchSpeed allocating = measure_twin("freed", "many_blocks");
  const SearchSpeed allocating_without_check = measure_twin("freed", "many_blocks", false);
  const auto percent_more = [](const SearchSpeed& with, const SearchSpeed& without) {
    return 100 * (without.per_cpu_second / with.per_cpu_second - 1);
  };
  const double step_rate = one.per_cpu_second * one.steps_per_schedule;
  return {{"schedules a second on one core", one.per_cpu_second, "schedules/s", {}, true},
          {"instructions a schedule", one.steps_per_schedule, "instructions", {}, false},
          {"schedules a second, scaled to 3,000 instructions", step_rate / 3000, "schedules/s", 10'000, true},
          {"scaling from one core to two", two.per_wall_second / one.per_wall_second, "x", 1.8, true},
          {"time to the first schedule's end", one.start_up * 1000, "ms", {}, false},
          {"schedules a second of a dynamic program, against its static twin",
           dynamic.per_cpu_second / linked.per_cpu_second, "x", 0.8, true},
          {"time to the first schedule's end, for the dynamic program", dynamic.start_up * 1000, "ms", 1000, false},
          {"time to explain a failure of the scenario", seconds_to_explain(launch), "s", 2, false},
          {"cost of the check for freed memory", percent_more(one, without_check), "%", 15, false},
          {"the same, for a program that does little but allocate", percent_more(allocating, allocating_without_check),
           "%", 15, false},
          {"instruction rate on the scenario", step_rate / 1e6, "million/s", {}, true},
          {"instruction rate of Unicorn with empty hooks, on made-up code", bare / 1e6, "million/s", {}, true},
          {"instruction rate against Unicorn with empty hooks, on that code", explored / bare, "x", 0.5, true}};
}

std::vector<Figure> measure(const std::string& path) {
  const Program program = load_program(path);
  const Launch launch{&program,
                      &program.isa->cpus.front(),
                      {"stress", scenario, "--once"},
                      {"FASTLOCK_MODE=lightweight", "GLIBC_TUNABLES=glibc.malloc.mxfast=0"}};
  HookOverhead overhead(*program.isa);
  std::array<std::vector<Figure>, round_count> rounds;
  for (std::vector<Figure>& round : rounds) round = measure_round(launch, overhead);
  std::vector<Figure> medians;
  for (std::size_t figure = 0; figure < rounds[0].size(); ++figure) {
    std::ranges::sort(rounds, {}, [figure](const std::vector<Figure>& round) { return round[figure].value; });
    medians.push_back(rounds[round_count / 2][figure]);
  }
  return medians;
}

void print_json(const std::vector<Figure>& figures) {
  std::printf("{\"rows\":[");
  for (const Figure& figure : figures) {
    std::printf(R"(%s{"name":"%s","value":%.3f,"unit":"%s","target":%s,"higher_is_better":%s})",
                &figure == figures.data() ? "" : ",", figure.name, figure.value, figure.unit,
                figure.target ? std::to_string(*figure.target).c_str() : "null",
                figure.higher_is_better ? "true" : "false");
  }
  std::printf("]}\n");
}

void print_table(const std::vector<Figure>& figures) {
  for (const Figure& figure : figures) {
    std::printf("%-64s %9.2f %s", figure.name, figure.value, figure.unit);
    if (figure.target) std::printf(" (target %g)", *figure.target);
    std::printf("\n");
  }
}

void run(const std::vector<std::string>& arguments) {
  const bool json = !arguments.empty() && arguments[0] == "--json";
  if (arguments.size() != (json ? 2 : 1) || arguments.back().starts_with('-'))
    throw Error("usage: explorer-bench [--json] build/targets/TARGET/bin/stress");
  (json ? print_json : print_table)(measure(arguments.back()));
}

}  // namespace
}  // namespace fastlock::explorer

int main(int argc, char** argv) try {
  fastlock::explorer::run({argv + 1, argv + argc});
} catch (const std::exception& error) {
  std::fprintf(stderr, "explorer-bench: %s\n", error.what());
  return 2;
}
