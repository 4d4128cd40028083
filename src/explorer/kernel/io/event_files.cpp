// The files that count events: eventfd, timerfd and signalfd.
#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <sys/timerfd.h>

#include <cerrno>

#include "explorer/kernel/io/descriptors.hpp"
#include "explorer/kernel/signals/signals.hpp"
#include "explorer/kernel/time.hpp"

namespace fastlock::explorer {
namespace {

constexpr std::uint64_t largest_count = UINT64_MAX - 1;

template <typename Value>
std::string bytes_of(const Value& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::optional<std::string> read_counter(Kernel& kernel, FileId file, OpenFile::Counter& counter) {
  if (counter.value == 0) return std::nullopt;
  const std::uint64_t taken = counter.is_semaphore ? 1 : counter.value;
  if (kernel.keeps_log()) kernel.note(concat("reads ", taken, " from an eventfd"));
  // A writer may be waiting for room.
  if (counter.value > UINT32_MAX || has_edges_for_room(kernel, file)) wake_waiters(kernel, file);
  counter.value -= taken;
  return bytes_of(taken);
}

std::uint64_t expirations(Kernel& kernel, const OpenFile::Timer& timer) {
  if (timer.deadline != never) kernel.look_at_clock();
  if (timer.deadline > kernel.now()) return 0;
  return timer.interval == 0 ? 1 : 1 + (kernel.now() - timer.deadline) / timer.interval;
}

std::optional<std::string> read_timer(Kernel& kernel, OpenFile& file, OpenFile::Timer& timer) {
  const std::uint64_t count = expirations(kernel, timer);
  if (count == 0) return std::nullopt;
  timer.deadline =
      timer.interval == 0 ? never : deadline_after(timer.deadline + (count - 1) * timer.interval, timer.interval);
  ++file.edges;  // For the next ring.
  return bytes_of(count);
}

std::optional<std::string> read_signals(Kernel& kernel, SignalSet wanted, std::size_t most) {
  require(most >= sizeof(signalfd_siginfo), EINVAL);
  std::string bytes;
  while (bytes.size() + sizeof(signalfd_siginfo) <= most) {
    const std::optional<SignalInfo> info = take_pending(kernel, wanted);
    if (!info) break;
    signalfd_siginfo record{};
    record.ssi_signo = static_cast<std::uint32_t>(info->signal);
    record.ssi_code = static_cast<std::int32_t>(info->code);
    (info->code == SI_TIMER ? record.ssi_tid : record.ssi_pid) = static_cast<std::uint32_t>(info->source);
    (info->code == SI_TIMER ? record.ssi_overrun : record.ssi_uid) = static_cast<std::uint32_t>(info->source >> 32);
    (info->signal == SIGCHLD ? record.ssi_status : record.ssi_int) = static_cast<std::int32_t>(info->value);
    record.ssi_ptr = info->value;
    bytes += bytes_of(record);
  }
  return bytes.empty() ? std::nullopt : std::optional(bytes);
}

std::array<Words, 2> timer_file_setting(Kernel& kernel, const OpenFile::Timer& timer) {
  const std::uint64_t count = expirations(kernel, timer);
  const bool is_over = timer.deadline == never || (count != 0 && timer.interval == 0);
  return {time_words(timer.interval), time_words(is_over ? 0 : timer.deadline + count * timer.interval - kernel.now())};
}

CallResult set_timer_file(Kernel& kernel, const Arguments& arguments) {
  const auto [interval, first] = kernel.get<std::array<Words, 2>>(arguments[2]);
  auto& timer = edit_as<OpenFile::Timer>(kernel, arguments[0], EINVAL);
  kernel.put_if_wanted(arguments[3], timer_file_setting(kernel, timer));
  const Nanoseconds time = duration_of(first);
  timer.interval = duration_of(interval);
  timer.deadline =
      (arguments[1] & TFD_TIMER_ABSTIME) ? deadline_at(time, timer.wall_clock) : deadline_after(kernel.now(), time);
  if (time == 0) timer.deadline = never;
  kernel.pass_through_lock(file_of(kernel, arguments[0]));
  wake_waiters(kernel, file_of(kernel, arguments[0]));
  return {};
}

CallResult make_counter(Kernel& kernel, std::uint64_t start, std::uint64_t flags) {
  require((static_cast<int>(flags) & ~(EFD_CLOEXEC | EFD_NONBLOCK | EFD_SEMAPHORE)) == 0, EINVAL);
  return {
      add_descriptor(kernel, {OpenFile::Counter{start & low_bytes(4), (flags & EFD_SEMAPHORE) != 0}, O_RDWR}, flags)};
}

CallResult make_signal_file(Kernel& kernel, const Arguments& arguments) {
  const SignalSet wanted = kernel.get<SignalSet>(arguments[1]) & ~unblockable;
  if (static_cast<int>(arguments[0]) == -1)
    return {add_descriptor(kernel, {OpenFile::Signals{wanted}, O_RDWR}, arguments[3])};
  edit_as<OpenFile::Signals>(kernel, arguments[0], EINVAL).wanted = wanted;
  wake_waiters(kernel, file_of(kernel, arguments[0]));
  return {static_cast<int>(arguments[0])};
}

}  // namespace

// Any other file is always ready.
std::uint32_t readiness_of_event_file(Kernel& kernel, const OpenFile& file, Watch& watch) {
  if (const auto* counter = file.as<OpenFile::Counter>())
    return (counter->value != 0 ? POLLIN : 0U) | (counter->value != largest_count ? POLLOUT : 0U);
  if (const auto* timer = file.as<OpenFile::Timer>()) {
    if (expirations(kernel, *timer) != 0) return POLLIN;
    watch.deadline = std::min(watch.deadline, timer->deadline);
    return 0;
  }
  if (const auto* signals = file.as<OpenFile::Signals>()) {
    watch.events |= process_event;
    return (pending_signals(kernel) & signals->wanted) != 0 ? POLLIN : 0;
  }
  return POLLIN | POLLRDNORM | POLLOUT | POLLWRNORM;
}

std::optional<std::string> read_event_file(Kernel& kernel, FileId file, std::size_t most) {
  OpenFile& open = edit_file(kernel, file);
  if (const auto* signals = open.as<OpenFile::Signals>()) return read_signals(kernel, signals->wanted, most);
  require(most >= sizeof(std::uint64_t) && !open.as<OpenFile::Epoll>(), EINVAL);
  kernel.pass_through_lock(file);
  if (auto* counter = open.as<OpenFile::Counter>()) return read_counter(kernel, file, *counter);
  return read_timer(kernel, open, std::get<OpenFile::Timer>(open.kind));
}

std::optional<std::size_t> write_event_file(Kernel& kernel, FileId file, std::string_view bytes) {
  auto* counter = edit_file(kernel, file).as<OpenFile::Counter>();
  std::uint64_t added = 0;
  if (!counter || bytes.size() < sizeof added) throw CallError{EINVAL};
  std::memcpy(&added, bytes.data(), sizeof added);
  require(added <= largest_count, EINVAL);
  kernel.pass_through_lock(file);
  if (added > largest_count - counter->value) return std::nullopt;
  counter->value += added;
  if (kernel.keeps_log()) kernel.note(concat("adds ", added, " to an eventfd"));
  wake_waiters(kernel, file);
  return sizeof added;
}

CallTable event_file_calls() {
  using enum CallHandler::Ordering;
  return {
      {"eventfd", loads, [](Kernel& k, const Arguments& a) { return make_counter(k, a[0], 0); }},
      {"eventfd2", loads, [](Kernel& k, const Arguments& a) { return make_counter(k, a[0], a[1]); }},
      {"signalfd4", loads, make_signal_file},
      {"timerfd_create", loads,
       [](Kernel& k, const Arguments& a) {
         require(!clock_kind(a[0]).counts_computing, EINVAL);
         return CallResult{add_descriptor(k, {OpenFile::Timer{clock_kind(a[0]).is_wall}, O_RDWR}, a[1])};
       }},
      {"timerfd_settime", point, set_timer_file},
      {"timerfd_gettime", loads,
       [](Kernel& k, const Arguments& a) {
         read_clock(k);
         k.put(a[1], timer_file_setting(k, edit_as<OpenFile::Timer>(k, a[0], EINVAL)));
         return CallResult{};
       }},
  };
}

}  // namespace fastlock::explorer
