// Signals: their actions and masks, and how one ends the program.
#include <cerrno>
#include <csignal>

#include "base/text.hpp"
#include "explorer/kernel/kernel.hpp"

namespace fastlock::explorer {
namespace {

constexpr Address default_action = 0;
constexpr Address ignore_action = 1;

constexpr std::uint64_t signal_bit(int signal) { return std::uint64_t{1} << (signal - 1); }

std::string signal_name(int signal) {
  const char* name = sigabbrev_np(signal);
  return name ? concat("SIG", name) : concat("signal ", signal);
}

}  // namespace

Kernel::Result Kernel::sigaction(const Arguments& arguments) {
  if (arguments[0] == 0 || arguments[0] >= state.signal_actions.size()) return {-EINVAL};
  State::SignalAction& action = state.signal_actions.at(arguments[0]);
  const State::SignalAction old = action;
  if (arguments[1] != 0) action = get<State::SignalAction>(arguments[1]);
  if (arguments[2] != 0) put(arguments[2], std::array<std::uint64_t, 3>{old.handler, old.flags, 0});
  return {};
}

Kernel::Result Kernel::sigprocmask(const Arguments& arguments) {
  State::Thread& thread = self();
  const std::uint64_t old = thread.blocked_signals;
  if (arguments[1] != 0) {
    if (arguments[0] > SIG_SETMASK) return {-EINVAL};
    const auto set = get<std::uint64_t>(arguments[1]) & ~(signal_bit(SIGKILL) | signal_bit(SIGSTOP));
    thread.blocked_signals = std::array{old | set, old & ~set, set}.at(arguments[0]);
  }
  if (arguments[2] != 0) put(arguments[2], old);
  const std::uint64_t due = (thread.pending_signals | state.pending_signals) & ~thread.blocked_signals;
  if (due == 0) return {};
  const int signal = std::countr_zero(due) + 1;
  thread.pending_signals &= ~signal_bit(signal);
  state.pending_signals &= ~signal_bit(signal);
  return deliver(signal);
}

// The program is alone in its process group.
Kernel::Result Kernel::signal_process(std::uint64_t process, std::uint64_t signal) {
  if (process != 0 && std::abs(std::int64_t{static_cast<std::int32_t>(process)}) != process_id) return {-ESRCH};
  return signal_any_of(state.threads, signal, state.pending_signals);
}

Kernel::Result Kernel::send_signal(std::uint64_t task, std::uint64_t signal) {
  const std::uint64_t index = task - process_id;
  if (index >= state.threads.size()) return {-ESRCH};
  State::Thread& target = state.threads[index];
  return signal_any_of({&target, 1}, signal, target.pending_signals);
}

// If they all block the signal, it joins `pending`.
Kernel::Result Kernel::signal_any_of(std::span<const State::Thread> threads, std::uint64_t signal,
                                     std::uint64_t& pending) const {
  if (signal >= state.signal_actions.size()) return {-EINVAL};
  if (signal == 0) return {};
  const auto number = static_cast<int>(signal);
  for (const State::Thread& thread : threads) {
    if (!(thread.blocked_signals & signal_bit(number))) return deliver(number);
  }
  pending |= signal_bit(number);
  return {};
}

Kernel::Result Kernel::deliver(int signal) const {
  constexpr std::uint64_t harmless =
      signal_bit(SIGCHLD) | signal_bit(SIGCONT) | signal_bit(SIGURG) | signal_bit(SIGWINCH);
  constexpr std::uint64_t stopping =
      signal_bit(SIGSTOP) | signal_bit(SIGTSTP) | signal_bit(SIGTTIN) | signal_bit(SIGTTOU);
  const Address handler = state.signal_actions.at(static_cast<std::size_t>(signal)).handler;
  if (handler == ignore_action || (handler == default_action && (signal_bit(signal) & harmless))) return {};
  if (handler != default_action)
    return unsupported(concat("signal handlers, and the program has one for ", signal_name(signal)));
  if (signal_bit(signal) & stopping) return unsupported(concat("a stop by ", signal_name(signal)));
  if (signal == SIGABRT) return {.ending = Ending{Verdict::abort, signal, "the program aborted"}};
  return {.ending = Ending{Verdict::crash, signal, concat("the program was killed by ", signal_name(signal))}};
}

Ending Kernel::fault(int signal, std::string what) const {
  what += concat(" (", signal_name(signal), ")");
  const State::SignalAction& action = state.signal_actions.at(static_cast<std::size_t>(signal));
  // Rust's runtime handles faults on a stack of its own, only to say whether the stack overflowed before it dies.
  const bool only_reports =
      (action.flags & SA_ONSTACK) && launch_.program->file.find("has overflowed its stack") != std::string::npos;
  if (action.handler <= ignore_action || only_reports) return {Verdict::crash, signal, what};
  return {Verdict::unsupported, 0,
          concat("the explorer does not model signal handlers, and the program has one for this: ", what)};
}

}  // namespace fastlock::explorer
