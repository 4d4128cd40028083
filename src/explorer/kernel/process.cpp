// The process's surroundings: its three descriptors, its limits and its signals.
#include <poll.h>
#include <sys/resource.h>

#include <cerrno>
#include <csignal>

#include "base/text.hpp"
#include "explorer/kernel/kernel.hpp"

namespace fastlock::explorer {
namespace {

constexpr std::uint64_t maps_descriptor = 3;
constexpr Address default_action = 0;
constexpr Address ignore_action = 1;

constexpr std::uint64_t signal_bit(int signal) { return std::uint64_t{1} << (signal - 1); }

std::string signal_name(int signal) {
  const char* name = sigabbrev_np(signal);
  return name ? concat("SIG", name) : concat("signal ", signal);
}

}  // namespace

// The only file is the one from which glibc learns where the main thread's stack is.
Kernel::Result Kernel::open(Address path) {
  const std::string name = read_path(path);
  if (name == "/proc/self/maps") {
    state.maps_offset = 0;
    return {maps_descriptor};
  }
  if (log_) note(concat("cannot open ", printable(name), ": the guest has no files"));
  return {-ENOENT};
}

Kernel::Result Kernel::read(const Arguments& arguments) {
  if (arguments[0] == 0) return {};
  if (arguments[0] != maps_descriptor || !state.maps_offset) return {-EBADF};
  const std::string maps = concat(hex(layout::stack_top - layout::stack_size).substr(2), "-",
                                  hex(layout::stack_top).substr(2), " rw-p 00000000 00:00 0 [stack]\n");
  const std::string part = maps.substr(*state.maps_offset, arguments[2]);
  *state.maps_offset += part.size();
  copy_out(arguments[1], part.data(), part.size());
  return {static_cast<std::int64_t>(part.size())};
}

Kernel::Result Kernel::write(std::uint64_t descriptor, Address bytes, std::uint64_t size) {
  if (descriptor != 1 && descriptor != 2) return {-EBADF};
  if (size > limits::output - state.output.size()) return at_limit("1 MiB of output");
  std::string text(size, '\0');
  copy_in(bytes, text.data(), size);
  state.output += text;
  return {static_cast<std::int64_t>(size)};
}

Kernel::Result Kernel::writev(const Arguments& arguments) {
  constexpr std::uint64_t most_parts = 1024;
  if (arguments[2] > most_parts) return {-EINVAL};
  std::int64_t total = 0;
  for (std::uint64_t i = 0; i < arguments[2]; ++i) {
    const auto [bytes, size] = get<std::array<std::uint64_t, 2>>(arguments[1] + 16 * i);
    Result part = write(arguments[0], bytes, size);
    if (part.ending || part.value < 0) return part;
    total += part.value;
  }
  return {total};
}

Kernel::Result Kernel::poll(Address descriptors, std::uint64_t count, bool waits) {
  constexpr std::uint64_t most_descriptors = 1024;
  if (count > most_descriptors) return {-EINVAL};
  std::int64_t ready = 0;
  for (std::uint64_t i = 0; i < count; ++i) {
    auto entry = get<pollfd>(descriptors + i * sizeof(pollfd));
    entry.revents = static_cast<short>(entry.events & (entry.fd == 0 ? POLLIN : POLLOUT));
    if (entry.fd > 2) entry.revents = POLLNVAL;
    if (entry.fd < 0) entry.revents = 0;
    put(descriptors + i * sizeof(pollfd), entry);
    if (entry.revents != 0) ++ready;
  }
  return ready == 0 && waits ? unsupported("a system call poll that waits") : Result{ready};
}

Kernel::Result Kernel::getrandom(const Arguments& arguments) {
  const std::uint64_t size = std::min<std::uint64_t>(arguments[1], limits::mebibyte);
  for_each_cell(arguments[0], size, [this](Address part, unsigned part_size, std::size_t) {
    const std::uint64_t word = mix(++state.random_words);
    copy_out(part, &word, part_size);
  });
  return {static_cast<std::int64_t>(size)};
}

Kernel::Result Kernel::resource_limit(std::uint64_t resource, Address limit) {
  if (limit != 0)
    put(limit, std::array<std::uint64_t, 2>{resource == RLIMIT_STACK ? layout::stack_size : ~0ULL, ~0ULL});
  return {};
}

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
