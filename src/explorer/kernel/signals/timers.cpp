// The timers that send signals: alarm, setitimer and POSIX timers.
#include <sys/time.h>

#include <cerrno>

#include "explorer/kernel/signals/signals.hpp"
#include "explorer/kernel/time.hpp"

namespace fastlock::explorer {
namespace {

using SignalTimer = KernelState::Timer;
using TimerSetting = std::array<Words, 2>;  // The interval, and then the time to the first ring.

Nanoseconds time_for(Kernel& kernel, const SignalTimer& timer) {
  return timer.counts_computing ? kernel.queue().computed() : kernel.now();
}

auto find_timer(Kernel& kernel, int id) {
  return std::ranges::find_if(kernel.state.timers, [&](const SignalTimer& each) {
    return each.id == id && each.process == kernel.self().process;
  });
}

SignalTimer& posix_timer(Kernel& kernel, std::uint64_t id) {
  const auto found = find_timer(kernel, static_cast<int>(id));
  require(static_cast<int>(id) >= 0 && found != kernel.state.timers.end(), EINVAL);
  return *found;
}

SignalTimer& interval_timer(Kernel& kernel, std::uint64_t which) {
  require(which <= ITIMER_PROF, EINVAL);
  const int id = -1 - static_cast<int>(which);
  if (const auto found = find_timer(kernel, id); found != kernel.state.timers.end()) return *found;
  return kernel.state.timers.emplace_back(
      SignalTimer{.process = kernel.self().process,
                  .id = id,
                  .counts_computing = which != ITIMER_REAL,
                  .signal = {.signal = std::array{SIGALRM, SIGVTALRM, SIGPROF}.at(which), .code = SI_KERNEL}});
}

TimerSetting setting_of(Kernel& kernel, const SignalTimer& timer, Nanoseconds unit) {
  const Nanoseconds left =
      timer.deadline == never ? 0 : std::max(unit, timer.deadline - std::min(timer.deadline, time_for(kernel, timer)));
  return {time_words(timer.interval, unit), time_words(left, unit)};
}

// Returns the setting that it had.
TimerSetting set_timer(Kernel& kernel, SignalTimer& timer, const TimerSetting& setting, Nanoseconds unit,
                       bool absolute = false) {
  const TimerSetting old = setting_of(kernel, timer, unit);
  const Nanoseconds first = duration_of(setting[1], unit);
  timer.interval = duration_of(setting[0], unit);
  timer.deadline = absolute ? deadline_at(first, timer.wall_clock) : deadline_after(time_for(kernel, timer), first);
  if (first == 0) timer.deadline = never;
  kernel.pass_through_lock(signal_lock);
  return old;
}

CallResult create_timer(Kernel& kernel, const Arguments& arguments) {
  struct Request {
    std::uint64_t value;
    std::int32_t signal;
    std::int32_t how;
    std::int32_t task;
  };
  if (kernel.state.timers.size() == limits::timers) reach_limit(concat(limits::timers, " timers"));
  int id = 0;
  while (find_timer(kernel, id) != kernel.state.timers.end()) ++id;
  const ClockKind clock = clock_kind(arguments[0]);
  const Request request = arguments[1] == 0 ? Request{static_cast<std::uint64_t>(id), SIGALRM, SIGEV_SIGNAL, 0}
                                            : kernel.get<Request>(arguments[1]);
  const bool is_silent = request.how == SIGEV_NONE;
  require(is_silent || (request.signal > 0 && request.signal <= last_signal), EINVAL);
  const ThreadId thread =
      request.how == SIGEV_THREAD_ID ? kernel.thread_with_id(static_cast<std::uint32_t>(request.task)) : nobody;
  kernel.put(arguments[2], id);
  kernel.state.timers.push_back({kernel.self().process,
                                 id,
                                 clock.is_wall,
                                 clock.counts_computing,
                                 {.signal = is_silent ? 0 : request.signal, .code = SI_TIMER, .value = request.value},
                                 thread});
  return {};
}

bool would_be_heard(Kernel& kernel, const SignalTimer& timer) {
  return timer.signal.signal != 0 && makes_a_difference(kernel, timer.process, timer.thread, timer.signal);
}

SignalInfo signal_of(const SignalTimer& timer) {
  SignalInfo info = timer.signal;
  if (timer.id >= 0) info.source = static_cast<std::uint64_t>(timer.id) | timer.overrun << 32;
  return info;
}

}  // namespace

Nanoseconds time_to_alarm(Kernel& kernel, bool while_computing) {
  Nanoseconds gap = never;
  for (SignalTimer timer : kernel.state.timers) {
    timer.signal = signal_of(timer);
    if (timer.deadline != never && (while_computing || !timer.counts_computing) && would_be_heard(kernel, timer))
      gap = std::min(gap, timer.deadline - std::min(timer.deadline, time_for(kernel, timer)));
  }
  return gap;
}

void ring_timers(Kernel& kernel) {
  for (SignalTimer& timer : kernel.state.timers) {
    const Nanoseconds now = time_for(kernel, timer);
    if (timer.deadline > now) continue;
    timer.overrun =
        timer.interval == 0 ? 0 : std::min<std::uint64_t>((now - timer.deadline) / timer.interval, INT32_MAX);
    timer.deadline =
        timer.interval == 0 ? never : deadline_after(now - (now - timer.deadline) % timer.interval, timer.interval);
    SignalTimer rung = timer;
    rung.signal = signal_of(timer);
    if (would_be_heard(kernel, rung))
      send_signal(kernel, timer.process, timer.thread, rung.signal, timer.counts_computing);
  }
}

CallTable timer_calls() {
  using enum CallHandler::Ordering;
  constexpr Nanoseconds microsecond = 1000;
  return {
      {"alarm", loads,
       [](Kernel& k, const Arguments& a) {
         const Words left =
             set_timer(k, interval_timer(k, ITIMER_REAL), {{{}, {a[0] & low_bytes(4), 0}}}, microsecond)[1];
         return returning(left[0] + (left[1] >= 500'000 || (left[0] == 0 && left[1] != 0) ? 1 : 0));
       }},
      {"setitimer", point,
       [](Kernel& k, const Arguments& a) {
         const TimerSetting wanted = a[1] == 0 ? TimerSetting{} : k.get<TimerSetting>(a[1]);
         k.put_if_wanted(a[2], set_timer(k, interval_timer(k, a[0] & low_bytes(4)), wanted, microsecond));
         return CallResult{};
       }},
      {"getitimer", loads,
       [](Kernel& k, const Arguments& a) {
         k.put(a[1], setting_of(k, interval_timer(k, a[0] & low_bytes(4)), microsecond));
         return CallResult{};
       }},
      {"timer_create", loads, create_timer},
      {"timer_settime", point,
       [](Kernel& k, const Arguments& a) {
         k.put_if_wanted(a[3],
                         set_timer(k, posix_timer(k, a[0]), k.get<TimerSetting>(a[2]), 1, (a[1] & TIMER_ABSTIME) != 0));
         return CallResult{};
       }},
      {"timer_gettime", loads,
       [](Kernel& k, const Arguments& a) {
         k.put(a[1], setting_of(k, posix_timer(k, a[0]), 1));
         return CallResult{};
       }},
      {"timer_getoverrun", loads,
       [](Kernel& k, const Arguments& a) { return returning(posix_timer(k, a[0]).overrun); }},
      {"timer_delete", loads,
       [](Kernel& k, const Arguments& a) {
         k.state.timers.erase(find_timer(k, posix_timer(k, a[0]).id));
         return CallResult{};
       }},
  };
}

}  // namespace fastlock::explorer
