// Measures the explorer on one program: schedules a second on one core, the time to start, and memory. Times are the
// CPU time of the process, from its start.
#include <sys/resource.h>

#include <cstdio>
#include <ctime>

#include "explorer/search.hpp"

namespace fastlock::explorer {
namespace {

double cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

double peak_mebibytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) / 1024;
}

bool measure(const char* path, const char* argument) {
  constexpr std::uint64_t early = 10'000;
  constexpr std::uint64_t schedules = 100'000;
  const Program program = load_program(path);
  const Launch launch{&program, &program.isa->cpus.front(), {"benchmark", argument}, {}};
  double start_up = 0;
  double early_memory = 0;
  const SearchResult result =
      search(launch, {.budget = {schedules}, .progress = [&](std::uint64_t done, std::uint64_t) {
                        if (done == 0) start_up = cpu_seconds();
                        if (done == early) early_memory = peak_mebibytes();
                      }});
  if (result.finding) return false;
  const double seconds = cpu_seconds() - start_up;
  const auto steps = static_cast<double>(result.steps);
  std::printf(
      "%-8s %5.0f instructions a schedule, %6.0f schedules a second, %4.1f million instructions a second; first "
      "schedule done at %.3f s; peak memory %.1f MiB at 10,000 schedules and %.1f at 100,000\n",
      std::string(program.isa->name).c_str(), steps / schedules, schedules / seconds, steps / seconds / 1e6, start_up,
      early_memory, peak_mebibytes());
  return true;
}

}  // namespace
}  // namespace fastlock::explorer

int main(int argc, char** argv) try {
  if (argc != 3) throw fastlock::explorer::Error("usage: fastlock_explorer_bench PROGRAM CASE");
  if (!fastlock::explorer::measure(argv[1], argv[2])) throw fastlock::explorer::Error("a schedule did not pass");
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
