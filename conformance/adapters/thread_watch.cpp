#include "adapters/thread_watch.hpp"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <ctime>
#include <fstream>
#include <string>
#include <vector>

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
  thread_local std::vector<Holds> held;
  auto entry = std::ranges::find(held, lock, &Holds::lock);
  if (change == 0) return entry == held.end() ? 0 : entry->count;
  if (entry == held.end()) entry = held.insert(held.end(), {lock, 0});
  const std::size_t count = entry->count += static_cast<std::size_t>(change);
  if (count == 0) held.erase(entry);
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
