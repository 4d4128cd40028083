// What the system grants a process, and says of itself: random bytes, limits, usage and names.
#include "explorer/kernel/resources.hpp"

#include <sys/resource.h>

#include <cerrno>

#include "explorer/kernel/time.hpp"

namespace fastlock::explorer {
namespace {

CallResult give_random_bytes(Kernel& kernel, const Arguments& arguments) {
  const std::uint64_t size = std::min<std::uint64_t>(arguments[1], limits::mebibyte);
  for_each_cell(arguments[0], size, [&](Address part, unsigned part_size, std::size_t) {
    const std::uint64_t word = random_word(kernel);
    kernel.copy_out(part, &word, part_size);
  });
  return returning(size);
}

// Only the limit on descriptors has any effect.
CallResult exchange_limit(Kernel& kernel, std::uint64_t resource, Address wanted, Address old) {
  resource &= low_bytes(4);
  require(resource < RLIM_NLIMITS, EINVAL);
  const Words before = resource_limit(kernel, resource);
  if (wanted != 0) {
    const auto limit = kernel.get<Words>(wanted);
    require(limit[0] <= limit[1], EINVAL);
    require(limit[1] <= before[1], EPERM);
    kernel.process().resource_limits.edit()[resource] = limit;
  }
  kernel.put_if_wanted(old, before);
  return {};
}

CallResult report_usage(Kernel& kernel, const Arguments& arguments) {
  const auto who = static_cast<int>(arguments[0]);
  require(who == RUSAGE_SELF || who == RUSAGE_THREAD || who == RUSAGE_CHILDREN, EINVAL);
  read_clock(kernel);
  std::array<Words, 9> usage{};
  if (who == RUSAGE_SELF) usage[0] = time_words(computed_by_process(kernel, kernel.self().process), 1000);
  if (who == RUSAGE_THREAD) usage[0] = time_words(kernel.queue().computed(kernel.current()), 1000);
  usage[2][0] = kernel.space().memory_in_use() / 1024;
  kernel.put(arguments[1], usage);
  return {};
}

}  // namespace

std::uint64_t random_word(Kernel& kernel) { return mix(++kernel.state.random_words); }

Words resource_limit(Kernel& kernel, std::uint64_t resource) {
  const auto& changed = *kernel.process().resource_limits;
  if (changed.contains(resource)) return changed.at(resource);
  if (resource == RLIMIT_NOFILE) return {limits::descriptors, limits::descriptors};
  return {resource == RLIMIT_STACK ? layout::stack_size : RLIM_INFINITY, RLIM_INFINITY};
}

CallTable resource_calls() {
  using enum CallHandler::Ordering;
  return {
      {"getrandom", loads, give_random_bytes},
      {"getrlimit", loads, [](Kernel& k, const Arguments& a) { return exchange_limit(k, a[0], 0, a[1]); }},
      {"setrlimit", loads, [](Kernel& k, const Arguments& a) { return exchange_limit(k, a[0], a[1], 0); }},
      {"prlimit64", loads, [](Kernel& k, const Arguments& a) { return exchange_limit(k, a[1], a[2], a[3]); }},
      {"getrusage", loads, report_usage},
      {"times", loads,
       [](Kernel& k, const Arguments& a) {
         constexpr Nanoseconds tick = one_second / 100;
         k.put_if_wanted(a[0], std::array<std::uint64_t, 4>{computed_by_process(k, k.self().process) / tick});
         return returning(read_clock(k) / tick);
       }},
      {"sysinfo", loads,
       [](Kernel& k, const Arguments& a) {
         std::array<std::uint64_t, 14> info{};
         info[4] = info[5] =
             k.launch.revision.whole_kernel ? memory_size : k.launch.revision.address_space;  // Total and free,
         info[13] = 1;                                                                        // in bytes.
         k.put(a[0], info);
         return CallResult{};
       }},
      {"uname", loads,
       [](Kernel& k, const Arguments& a) {
         std::array<std::array<char, 65>, 6> fields{{{"Linux"}, {"explorer"}, {"6.1.0"}, {"1"}}};
         k.isa.name.copy(fields[4].data(), 64);
         k.put(a[0], fields);
         return CallResult{};
       }},
      // A kernel may lack these, so libraries do without them.
      {"clone3 rseq statx riscv_hwprobe close_range openat2 faccessat2 epoll_pwait2 futex_waitv pidfd_open "
       "io_uring_setup "
       "copy_file_range mbind get_mempolicy set_mempolicy perf_event_open userfaultfd pkey_alloc seccomp",
       loads, [](Kernel&, const Arguments&) { return CallResult{-ENOSYS}; }},
  };
}

}  // namespace fastlock::explorer
