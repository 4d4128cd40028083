#include "adapters/thread_watch.hpp"

#include <pthread.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <ctime>
#include <fstream>
#include <string>

namespace conformance {
namespace {

struct Holds {
  const void* lock;
  std::size_t count;
};

std::chrono::nanoseconds time_used(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

bool is_asleep(pid_t thread) {
  std::string status;
  std::getline(std::ifstream("/proc/self/task/" + std::to_string(thread) + "/stat"), status);
  return status.find(") S ") != std::string::npos;
}

}  // namespace

std::size_t add_holds(const void* lock, int change) {
  // Not a vector: the C library takes locks for its memory and its destructor, and those would order the test's
  // accesses.
  static constinit thread_local std::array<Holds, 64> held{};
  static constinit thread_local std::size_t used = 0;
  std::size_t index = 0;
  while (index < used && held[index].lock != lock) ++index;
  if (change == 0) return index == used ? 0 : held[index].count;
  if (index == used) held.at(used++) = {lock, 0};
  const std::size_t count = held[index].count += static_cast<std::size_t>(change);
  if (count == 0) held[index] = held[--used];
  return count;
}

std::function<bool()> watch_for_sleep_or_spin() {
  clockid_t clock{};
  pthread_getcpuclockid(pthread_self(), &clock);
  return [clock, thread = gettid(), enough = time_used(clock) + std::chrono::milliseconds(2)] {
    return time_used(clock) >= enough || is_asleep(thread);
  };
}

}  // namespace conformance
