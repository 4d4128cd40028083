// The system calls that revision 1 of the explorer answered differently. Only its replays use them, so they never
// change.
#include <poll.h>
#include <sys/resource.h>

#include <cerrno>
#include <ctime>

#include "explorer/kernel/mappings.hpp"
#include "explorer/kernel/signals/signals.hpp"
#include "explorer/kernel/time.hpp"

namespace fastlock::explorer {
namespace first_revision {
namespace {

constexpr std::uint64_t maps_descriptor = 3;

CallResult map(Kernel& kernel, const Arguments& arguments) {
  const auto [hint, length, protection, flags, descriptor, offset] = arguments;
  require(flags & MAP_ANONYMOUS, EBADF);
  require(length != 0, EINVAL);
  Address& next = kernel.process().next_mapping;
  const Address begin = (flags & (MAP_FIXED | MAP_FIXED_NOREPLACE)) ? hint : next;
  const Address most = kernel.launch.revision.address_space;
  if (begin >= most || length >= most - begin) reach_limit("32 GiB of address space");
  const Address end = end_of_range(kernel, begin, length);
  require(!(flags & MAP_FIXED_NOREPLACE) || kernel.space().next_with(page::mapped, begin, end) == end, EEXIST);
  map_range(kernel, begin, end, mapped_as(protection));
  if (end >= next) next = end + page::size;
  return returning(begin);
}

CallResult remap(Kernel& kernel, const Arguments& arguments) {
  AddressSpace& space = kernel.space();
  const Address begin = arguments[0];
  require(arguments[1] != 0 && arguments[2] != 0, EINVAL);
  const Address end = end_of_range(kernel, begin, arguments[1]);
  require(space.all_mapped(begin, end), EFAULT);
  if (arguments[2] <= end - begin) {
    space.set_state(page::round_up(begin + arguments[2]), end, page::released);
    return returning(begin);
  }
  require(arguments[3] & MREMAP_MAYMOVE, ENOMEM);
  CallResult moved = map(kernel, {0, arguments[2], space.state(begin), MAP_ANONYMOUS});
  for (Address from = space.next_touched(begin, end); from < end; from = space.next_touched(from + page::size, end))
    kernel.put(static_cast<Address>(moved.value) + (from - begin), kernel.get<std::array<char, page::size>>(from));
  space.set_state(begin, end, page::released);
  return moved;
}

CallResult advise(Kernel& kernel, const Arguments& arguments) {
  const Address end = end_of_range(kernel, arguments[0], arguments[1]);
  require(kernel.space().all_mapped(arguments[0], end), ENOMEM);
  require(arguments[2] <= 23, EINVAL);
  if (arguments[2] == MADV_DONTNEED) reset_pages(kernel, arguments[0], end);
  return {};
}

bool is_wall_clock(std::uint64_t clock) {
  return clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE || clock == CLOCK_TAI;
}

CallResult change_action(Kernel& kernel, const Arguments& arguments) {
  require(arguments[0] != 0 && arguments[0] <= last_signal, EINVAL);
  const SignalAction old = kernel.process().actions->at(arguments[0]);
  if (arguments[1] != 0) {
    const auto [handler, flags] = kernel.get<Words>(arguments[1]);
    kernel.process().actions.edit().at(arguments[0]) = {handler, flags};
  }
  kernel.put_if_wanted(arguments[2], std::array<std::uint64_t, 3>{old.handler, old.flags, 0});
  return {};
}

// A thread that has exited still takes signals.
CallResult signal_any_of(Kernel& kernel, std::span<const KernelState::Thread> threads, std::uint64_t signal,
                         std::vector<SignalInfo>& pending) {
  require(signal <= last_signal, EINVAL);
  const SignalInfo info{static_cast<int>(signal)};
  if (signal == 0) return {};
  if (std::ranges::all_of(threads, [&](const auto& thread) { return thread.blocked & signal_bit(info.signal); })) {
    pending.push_back(info);
    return {};
  }
  const SignalSet blocked = std::exchange(kernel.self().blocked, 0);
  send_signal(kernel, 0, kernel.current(), info);
  kernel.self().blocked = blocked;
  return {};
}

CallResult signal_thread(Kernel& kernel, std::uint64_t task, std::uint64_t signal) {
  require(task - first_task < kernel.state.threads.size(), ESRCH);
  KernelState::Thread& target = kernel.state.threads[task - first_task];
  return signal_any_of(kernel, {&target, 1}, signal, target.pending);
}

CallResult open_maps(Kernel& kernel, Address path) {
  const std::string name = kernel.read_text(path);
  if (name == "/proc/self/maps") {
    kernel.state.maps_offset = 0;
    return {maps_descriptor};
  }
  kernel.note(concat("cannot open ", printable(name), ": the guest has no files"));
  return {-ENOENT};
}

CallResult read_maps(Kernel& kernel, const Arguments& arguments) {
  std::optional<std::size_t>& offset = kernel.state.maps_offset;
  if (arguments[0] == 0) return {};
  if (arguments[0] != maps_descriptor || !offset) return {-EBADF};
  const std::string part = concat(hex_digits(layout::stack_top - layout::stack_size), "-",
                                  hex_digits(layout::stack_top), " rw-p 00000000 00:00 0 [stack]\n")
                               .substr(*offset, arguments[2]);
  *offset += part.size();
  kernel.copy_out(arguments[1], part.data(), part.size());
  return returning(part.size());
}

std::uint64_t write_output(Kernel& kernel, std::uint64_t descriptor, const Words& part) {
  require(descriptor == 1 || descriptor == 2, EBADF);
  if (part[1] > limits::output - kernel.state.output.size()) reach_limit("1 MiB of output");
  kernel.state.output += kernel.read_bytes(part[0], part[1]);
  return part[1];
}

CallResult poll_at_once(Kernel& kernel, const Arguments& arguments) {
  require(arguments[1] <= 1024, EINVAL);
  std::int64_t ready = 0;
  for (Address each = arguments[0]; each < arguments[0] + arguments[1] * sizeof(pollfd); each += sizeof(pollfd)) {
    auto entry = kernel.get<pollfd>(each);
    entry.revents = static_cast<short>(entry.events & (entry.fd == 0 ? POLLIN : POLLOUT));
    if (entry.fd > 2) entry.revents = POLLNVAL;
    if (entry.fd < 0) entry.revents = 0;
    kernel.put(each, entry);
    if (entry.revents != 0) ++ready;
  }
  return {ready};
}

CallResult report_limit(Kernel& kernel, std::uint64_t resource, Address limit) {
  kernel.put_if_wanted(limit, Words{resource == RLIMIT_STACK ? layout::stack_size : ~0ULL, ~0ULL});
  return {};
}

template <std::int64_t value>
CallResult always(Kernel&, const Arguments&) {
  return {value};
}

CallTable calls() {
  using enum CallHandler::Ordering;
  using Args = const Arguments&;
  return {
      {"mmap", full, map},
      {"mremap", full, remap},
      {"madvise", full, advise},
      {"getppid", loads, [](Kernel&, Args) { return CallResult{.value = first_task, .idle = true}; }},
      {"clock_nanosleep", full,
       [](Kernel& k, Args a) { return sleep_call(k, is_wall_clock(a[0]), (a[1] & 1) != 0, a[2], 0); }},
      {"clock_gettime", loads,
       [](Kernel& k, Args a) {
         k.put(a[1], time_words(read_clock(k) + (is_wall_clock(a[0]) ? wall_clock_offset : 0)));
         return CallResult{};
       }},
      {"rt_sigaction", loads, change_action},
      {"sigaltstack", loads,
       [](Kernel& k, Args a) {
         k.put_if_wanted(a[1], SignalStack{.flags = SS_DISABLE});
         return CallResult{};
       }},
      {"kill", full,
       [](Kernel& k, Args a) {
         require(a[0] == 0 || std::abs(std::int64_t{static_cast<std::int32_t>(a[0])}) == first_task, ESRCH);
         return signal_any_of(k, k.state.threads, a[1], k.process().pending);
       }},
      {"tkill", full, [](Kernel& k, Args a) { return signal_thread(k, a[0], a[1]); }},
      {"tgkill", full, [](Kernel& k, Args a) { return signal_thread(k, a[1], a[2]); }},
      {"open", loads, [](Kernel& k, Args a) { return open_maps(k, a[0]); }},
      {"openat", loads, [](Kernel& k, Args a) { return open_maps(k, a[1]); }},
      {"read", loads, read_maps},
      {"write", full, [](Kernel& k, Args a) { return returning(write_output(k, a[0], {a[1], a[2]})); }},
      {"writev", full,
       [](Kernel& k, Args a) {
         require(a[2] <= 1024, EINVAL);
         std::uint64_t total = 0;
         for (std::uint64_t i = 0; i < a[2]; ++i) total += write_output(k, a[0], k.get<Words>(a[1] + 16 * i));
         return returning(total);
       }},
      {"poll", loads, poll_at_once},
      {"ppoll", loads,
       [](Kernel& k, Args a) {
         if (a[2] != 0) k.get<Words>(a[2]);
         return poll_at_once(k, a);
       }},
      {"getcwd", loads,
       [](Kernel& k, Args a) {
         require(a[1] >= 2, ERANGE);
         k.copy_out(a[0], "/", 2);
         return CallResult{2};
       }},
      {"getrlimit", loads, [](Kernel& k, Args a) { return report_limit(k, a[0], a[1]); }},
      {"prlimit64", loads, [](Kernel& k, Args a) { return report_limit(k, a[1], a[3]); }},
      {"prctl", loads,
       [](Kernel& k, Args a) {
         constexpr std::uint64_t set_name = 15;
         constexpr std::uint64_t get_name = 16;
         if (a[0] == get_name) k.put(a[1], Words{});
         return CallResult{a[0] == set_name || a[0] == get_name ? 0 : -EINVAL};
       }},
      {"access faccessat faccessat2 stat lstat readlink readlinkat", loads, always<-ENOENT>},
      {"lseek", loads, always<-ESPIPE>},
      {"ioctl", loads, always<-ENOTTY>},
      {"close sched_setaffinity", loads, always<0>},
      {"fstat newfstatat", loads, always<-ENOSYS>},
  };
}

}  // namespace
}  // namespace first_revision

CallTable first_revision_calls() { return first_revision::calls(); }

}  // namespace fastlock::explorer
