// The system calls that start, end, block and wake threads, and those that tell the time.
#include <linux/futex.h>
#include <linux/membarrier.h>
#include <sched.h>

#include <cerrno>
#include <ctime>

#include "base/text.hpp"
#include "explorer/kernel/kernel.hpp"

namespace fastlock::explorer {
namespace {

constexpr std::int64_t one_second = 1'000'000'000;

bool is_wall_clock(std::uint64_t clock) {
  return clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE || clock == CLOCK_TAI;
}

}  // namespace

Kernel::Result Kernel::clone(const Arguments& arguments) {
  const std::uint64_t flags = arguments[0];
  const bool tls_last = launch_.program->isa->clone_takes_tls_last;
  const Address thread_pointer = arguments[tls_last ? 4 : 3];
  const Address child_id_word = arguments[tls_last ? 3 : 4];
  if (!(flags & CLONE_THREAD) || !(flags & CLONE_VM)) return unsupported("system call clone for a new process (fork)");
  if (state.run_queue.thread_count() == limits::threads) return at_limit(concat(limits::threads, " threads"));

  const auto task = static_cast<std::int32_t>(process_id + static_cast<std::int64_t>(state.run_queue.thread_count()));
  if (flags & CLONE_PARENT_SETTID) put(arguments[2], task);
  if (flags & CLONE_CHILD_SETTID) put(child_id_word, task);
  state.threads.push_back(
      {.clear_on_exit = (flags & CLONE_CHILD_CLEARTID) ? child_id_word : 0, .blocked_signals = self().blocked_signals});
  const ThreadId child = state.run_queue.add_thread();
  model_->add_thread(current());
  if (log_) note(concat("starts T", child));
  return {
      .value = task,
      .child = NewThread{child, arguments[1], (flags & CLONE_SETTLS) ? std::optional(thread_pointer) : std::nullopt}};
}

Kernel::Result Kernel::exit(const Arguments& arguments) {
  // Either word may be on a stack that the thread has unmapped, which Linux ignores.
  const Address list = self().robust_list;
  if (space_.admit(list, 8, page::readable) && get<Address>(list) != list)
    return unsupported("a thread that exits holding a robust mutex");
  if (space_.admit(self().clear_on_exit, 4, page::writable)) {
    put(self().clear_on_exit, std::uint32_t{0});
    state.run_queue.wake(self().clear_on_exit, 1);
  }
  note("exits");
  if (model_) model_->end_thread(current());
  state.run_queue.exit_current();
  const int status = static_cast<int>(arguments[0] & 0xff);
  if (current() == 0 && status != 0)
    return {.ending = Ending{Verdict::exit, status, concat("the main thread exited with status ", status)}};
  return {.turn = Turn::blocked};
}

// Nothing if the time is invalid.
std::optional<Nanoseconds> Kernel::deadline_from(Address time, bool absolute, bool wall_clock) {
  const auto [seconds, nanoseconds] = get<std::array<std::int64_t, 2>>(time);
  if (seconds < 0 || nanoseconds < 0 || nanoseconds >= one_second) return std::nullopt;
  constexpr std::int64_t longest = INT64_MAX / one_second;  // Linux's own timers end there.
  if (seconds >= longest) return never;
  const auto value = static_cast<Nanoseconds>(seconds * one_second + nanoseconds);
  if (!absolute) return value + state.run_queue.now() > INT64_MAX ? never : value + state.run_queue.now();
  return wall_clock ? value - std::min(value, wall_clock_offset) : value;
}

Kernel::Result Kernel::futex(const Arguments& arguments) {
  if (arguments[0] % 4 != 0) return {-EINVAL};
  const auto bitset = static_cast<std::uint32_t>(arguments[5]);
  switch (const int operation = static_cast<int>(arguments[1]) & FUTEX_CMD_MASK) {
    case FUTEX_WAIT:
      return futex_wait(arguments, ~0U, false);
    case FUTEX_WAIT_BITSET:
      return bitset == 0 ? Result{-EINVAL} : futex_wait(arguments, bitset, true);
    case FUTEX_WAKE:
      return futex_wake(arguments, ~0U);
    case FUTEX_WAKE_BITSET:
      return bitset == 0 ? Result{-EINVAL} : futex_wake(arguments, bitset);
    case FUTEX_REQUEUE:
    case FUTEX_CMP_REQUEUE:
      return futex_requeue(arguments, operation == FUTEX_CMP_REQUEUE);
    case FUTEX_WAKE_OP:
      return unsupported("futex operation FUTEX_WAKE_OP");
    default:
      return unsupported(concat("futex operation ", operation, " (priority inheritance: FUTEX_LOCK_PI and its kin)"));
  }
}

Kernel::Result Kernel::futex_wait(const Arguments& arguments, std::uint32_t bitset, bool absolute) {
  Wait wait{.futex = arguments[0], .expected = static_cast<std::uint32_t>(arguments[2]), .bitset = bitset};
  if (arguments[3] != 0) {
    const auto deadline = deadline_from(arguments[3], absolute, (arguments[1] & FUTEX_CLOCK_REALTIME) != 0);
    if (!deadline) return {-EINVAL};
    wait.deadline = *deadline;
  }
  if (read_futex(wait.futex) != wait.expected) {
    if (log_) note("futex wait on {}: it has changed", wait.futex);
    return {.value = -EAGAIN, .idle = true};
  }
  // Never EINTR: with no signal handler there is none, and sem_wait would pass it on.
  if (model_ && choices_.choose(ChoiceKind::false_wake, current()) != 0) {
    if (log_) note("futex wait on {}: wakes spuriously", wait.futex);
    return {};
  }
  if (log_) note("futex wait on {}: sleeps", wait.futex);
  state.run_queue.block_current(wait);
  return {.turn = Turn::blocked};
}

Kernel::Result Kernel::futex_wake(const Arguments& arguments, std::uint32_t bitset) {
  // Linux looks the page up only for a futex that processes may share.
  if (!(arguments[1] & FUTEX_PRIVATE_FLAG) && !(space_.state(arguments[0]) & page::readable)) return {-EFAULT};
  const auto most = static_cast<std::uint32_t>(std::max(1, static_cast<int>(arguments[2])));
  const std::uint32_t woken = state.run_queue.wake(arguments[0], most, bitset);
  if (log_) note(concat("futex wake on {}: ", count_of(woken, "waiter")), arguments[0]);
  return {.value = woken, .idle = woken == 0};
}

Kernel::Result Kernel::futex_requeue(const Arguments& arguments, bool compare) {
  if (compare && read_futex(arguments[0]) != static_cast<std::uint32_t>(arguments[5])) return {-EAGAIN};
  const std::uint32_t woken = state.run_queue.wake(arguments[0], static_cast<std::uint32_t>(arguments[2]));
  const std::uint32_t moved =
      state.run_queue.requeue(arguments[0], arguments[4], static_cast<std::uint32_t>(arguments[3]));
  if (log_) note(concat("futex requeue from {}: ", woken, " woken, ", moved, " moved"), arguments[0]);
  return {woken + moved};
}

Kernel::Result Kernel::membarrier(const Arguments& arguments) {
  constexpr std::uint64_t barriers = MEMBARRIER_CMD_GLOBAL | MEMBARRIER_CMD_GLOBAL_EXPEDITED |
                                     MEMBARRIER_CMD_PRIVATE_EXPEDITED | MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE;
  constexpr std::uint64_t registrations = (barriers & ~std::uint64_t{MEMBARRIER_CMD_GLOBAL})
                                          << 1;  // Each follows its barrier.
  const auto command = static_cast<std::uint32_t>(arguments[0]);
  if (command == MEMBARRIER_CMD_QUERY) return {barriers | registrations};
  if (!std::has_single_bit(command) || !(command & (barriers | registrations))) return {-EINVAL};
  state.membarrier_registrations |= command & registrations;
  if (command & registrations) return {};
  if (command >= MEMBARRIER_CMD_PRIVATE_EXPEDITED && !(state.membarrier_registrations & (command << 1)))
    return {-EPERM};
  if (model_) model_->synchronize_all();
  note("membarrier");
  return {.idle = true};
}

Kernel::Result Kernel::sleep(std::uint64_t clock, bool absolute, Address time) {
  const auto deadline = deadline_from(time, absolute, is_wall_clock(clock));
  if (!deadline) return {-EINVAL};
  note("sleeps");
  state.run_queue.block_current({.deadline = *deadline});
  return {.turn = Turn::blocked};
}

Kernel::Result Kernel::read_clock(std::uint64_t clock, Address time, std::uint64_t unit) {
  const Nanoseconds now = state.run_queue.read_clock() + (is_wall_clock(clock) ? wall_clock_offset : 0);
  put(time, std::array<std::uint64_t, 2>{now / one_second, now % one_second / unit});
  return {};
}

}  // namespace fastlock::explorer
