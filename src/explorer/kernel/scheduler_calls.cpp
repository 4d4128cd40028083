// What a program can ask of Linux's scheduler. Policies and pinning are recorded, and have no effect: every thread
// still runs as if it had a CPU to itself.
#include <sched.h>
#include <sys/resource.h>

#include <cerrno>

#include "explorer/kernel/kernel.hpp"

namespace fastlock::explorer {
namespace {

KernelState::Thread& task(Kernel& kernel, std::uint64_t id) { return kernel.state.threads[kernel.thread_with_id(id)]; }

bool is_real_time(std::uint64_t policy) {
  const int plain = static_cast<int>(policy) & ~SCHED_RESET_ON_FORK;
  require(
      plain == SCHED_OTHER || plain == SCHED_FIFO || plain == SCHED_RR || plain == SCHED_BATCH || plain == SCHED_IDLE,
      EINVAL);
  return plain == SCHED_FIFO || plain == SCHED_RR;
}

// As for a user without privileges, so a program cannot come to rely on priorities.
CallResult set_policy(KernelState::Thread& thread, std::uint64_t policy, int priority) {
  require(priority >= 0 && priority <= 99 && is_real_time(policy) == (priority != 0), EINVAL);
  require(priority == 0, EPERM);
  thread.policy = static_cast<int>(policy);
  return {};
}

CallResult report_cpu(Kernel& kernel, const Arguments& arguments) {
  std::uint32_t cpu = kernel.current() % cpu_count;
  while (!(kernel.self().cpus >> cpu & 1)) cpu = (cpu + 1) % cpu_count;
  kernel.put_if_wanted(arguments[0], cpu);
  kernel.put_if_wanted(arguments[1], std::uint32_t{0});
  return {};
}

struct SchedulingAttributes {
  std::uint32_t size = sizeof(SchedulingAttributes);
  std::int32_t policy = 0;
  std::uint64_t flags = 0;
  std::int32_t niceness = 0;
  std::int32_t priority = 0;
  std::array<std::uint64_t, 3> times{};
};

}  // namespace

CallTable scheduler_calls() {
  using enum CallHandler::Ordering;
  return {
      {"sched_yield", full, [](Kernel&, const Arguments&) { return CallResult{.turn = Turn::yield, .idle = true}; }},
      {"getcpu", loads, report_cpu},
      {"sched_getaffinity", loads,
       [](Kernel& k, const Arguments& a) {
         require(a[1] >= 8, EINVAL);
         k.put<std::uint64_t>(a[2], task(k, k.launch.revision.whole_kernel ? a[0] : 0).cpus);
         return CallResult{8};
       }},
      {"sched_setaffinity", loads,
       [](Kernel& k, const Arguments& a) {
         const auto cpus = static_cast<std::uint8_t>(a[1] == 0 ? 0 : k.get<std::uint8_t>(a[2]) % (1U << cpu_count));
         require(cpus != 0, EINVAL);
         task(k, a[0]).cpus = cpus;
         return CallResult{};
       }},
      {"sched_getscheduler", loads, [](Kernel& k, const Arguments& a) { return returning(task(k, a[0]).policy); }},
      {"sched_setscheduler", loads,
       [](Kernel& k, const Arguments& a) { return set_policy(task(k, a[0]), a[1], k.get<int>(a[2])); }},
      {"sched_setparam", loads,
       [](Kernel& k, const Arguments& a) {
         return set_policy(task(k, a[0]), static_cast<std::uint32_t>(task(k, a[0]).policy), k.get<int>(a[1]));
       }},
      {"sched_getparam", loads,
       [](Kernel& k, const Arguments& a) {
         task(k, a[0]);
         k.put(a[1], 0);
         return CallResult{};
       }},
      {"sched_getattr", loads,
       [](Kernel& k, const Arguments& a) {
         require(static_cast<std::uint32_t>(a[2]) >= sizeof(SchedulingAttributes), EINVAL);
         k.put(a[1], SchedulingAttributes{.policy = task(k, a[0]).policy, .niceness = task(k, a[0]).niceness});
         return CallResult{};
       }},
      {"sched_setattr", loads,
       [](Kernel& k, const Arguments& a) {
         const auto wanted = k.get<SchedulingAttributes>(a[1]);
         return set_policy(task(k, a[0]), static_cast<std::uint32_t>(wanted.policy), wanted.priority);
       }},
      {"sched_get_priority_max", loads,
       [](Kernel&, const Arguments& a) { return returning(is_real_time(a[0]) ? 99 : 0); }},
      {"sched_get_priority_min", loads,
       [](Kernel&, const Arguments& a) { return returning(is_real_time(a[0]) ? 1 : 0); }},
      {"getpriority", loads,
       [](Kernel& k, const Arguments& a) { return returning(20 - task(k, a[0] == PRIO_PROCESS ? a[1] : 0).niceness); }},
      {"setpriority", loads,
       [](Kernel& k, const Arguments& a) {
         int& niceness = task(k, a[0] == PRIO_PROCESS ? a[1] : 0).niceness;
         require(static_cast<int>(a[2]) >= niceness, EACCES);
         niceness = std::min(19, static_cast<int>(a[2]));
         return CallResult{};
       }},
  };
}

}  // namespace fastlock::explorer
