// Runs one workload on one lock under Google Benchmark. A process has one mode, and a fresh heap for each measurement.
#include <cstdio>
#include <exception>
#include <sstream>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "contended.hpp"
#include "fibers.hpp"
#include "held.hpp"
#include "locks.hpp"
#include "one_thread.hpp"
#include "plain_unlock.hpp"
#include "waiting.hpp"

namespace bench {
namespace {

enum class Timing {
  by_iteration,  // Google Benchmark repeats it for the time given.
  own,           // It runs once, and reports through counters.
};

struct Entry {
  std::string workload;
  std::string lock;
  Workload run;
  Timing timing = Timing::by_iteration;
};

template <class Lock>
void add_exclusion(std::vector<Entry>& entries, const char* lock) {
  entries.push_back({"uncontended", lock, uncontended<Lock>});
  entries.push_back({"quiet", lock, quiet<Lock>});
  entries.push_back({"scattered", lock, scattered<Lock>});
  entries.push_back({"contended", lock, contended<Lock>, Timing::own});
  entries.push_back({"fairness", lock, fairness<Lock>, Timing::own});
}

template <class Lock>
void add_waiting(std::vector<Entry>& entries, const char* lock) {
  entries.push_back({"ping-pong", lock, ping_pong<Lock>});
  entries.push_back({"notify-all", lock, notify_all<Lock>});
}

std::vector<Entry> all_entries() {
  std::vector<Entry> entries{{"calibration", "none", calibration},
                             {"uncontended", "floor", uncontended<Floor>},
                             {"scattered", "floor", scattered<Floor>},
                             {"uncontended", "c", uncontended<CInterface>},
                             {"reentry", "fastlock", reentry<Fastlock>},
                             {"reentry", "recursive_mutex", reentry<RecursiveMutex>},
                             {"held", "fastlock", held, Timing::own},
                             {"inflated", "fastlock", inflated, Timing::own},
                             {"fiber-switch", "fastlock", fiber_switch},
                             {"fibers", "fastlock", fastlock_fibers, Timing::own},
                             {"fibers", "boost-fiber", boost_fibers, Timing::own}};
  add_exclusion<PlainUnlock>(entries, "plain-unlock");
  add_exclusion<Fastlock>(entries, "fastlock");
  add_exclusion<Mutex>(entries, "mutex");
  add_exclusion<RecursiveMutex>(entries, "recursive_mutex");
  add_exclusion<Nsync>(entries, "nsync");
  add_exclusion<Abseil>(entries, "absl");
  add_waiting<Fastlock>(entries, "fastlock");
  add_waiting<ConditionVariable>(entries, "condvar");
  add_waiting<LateConditionVariable>(entries, "condvar-late");
  add_waiting<NsyncCondition>(entries, "nsync");
  add_waiting<AbseilCondition>(entries, "absl");
  return entries;
}

Entry find_entry(const std::string& workload, const std::string& lock) {
  std::string known;
  for (const Entry& entry : all_entries()) {
    if (entry.workload == workload && entry.lock == lock) return entry;
    known += "\n  " + entry.workload + " " + entry.lock;
  }
  throw std::invalid_argument("'" + workload + " " + lock + "' is none of:" + known);
}

template <class Number>
Number parse(const char* name, const std::string& text) {
  std::istringstream stream(text);
  Number number{};
  if (text.starts_with('-') || !(stream >> number) || !stream.eof())
    throw std::invalid_argument(std::string(name) + " must be a number from 0 up, not '" + text + "'");
  return number;
}

// NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks): the registry owns what RegisterBenchmark() makes.
void run(const std::vector<std::string>& arguments) {
  if (arguments.size() != 5)
    throw std::invalid_argument("usage: lock-bench WORKLOAD LOCK SECONDS COUNT STEPS [--benchmark_OPTION]...");
  const Entry entry = find_entry(arguments[0], arguments[1]);
  const Parameters parameters{parse<double>("SECONDS", arguments[2]), parse<std::size_t>("COUNT", arguments[3]),
                              parse<std::size_t>("STEPS", arguments[4])};
  if (parameters.seconds == 0 || parameters.count == 0)
    throw std::invalid_argument("SECONDS and COUNT must be above 0");

  if (entry.lock == "plain-unlock") PlainUnlock::prepare_process();
  // Debian builds Abseil with it on.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  // glibc leaves out its atomics in a process that has never had a second thread.
  std::thread([] {}).join();

  const std::string name = entry.workload + "/" + entry.lock;
  auto* registered = benchmark::RegisterBenchmark(name.c_str(), entry.run, parameters)->UseRealTime();
  if (entry.timing == Timing::own) {
    registered->Iterations(1);
  } else {
    registered->MinTime(parameters.seconds);
  }
  benchmark::RunSpecifiedBenchmarks();
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  bench::run({argv + 1, argv + argc});
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "lock-bench: %s\n", error.what());
  return 2;
}
// NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)
