// Sending signals, and taking them for their handlers.
#include "explorer/kernel/signals/signals.hpp"

#include <cerrno>

#include "explorer/kernel/processes.hpp"

namespace fastlock::explorer {
namespace {

constexpr int first_realtime_signal = 32;
constexpr std::uint64_t disarms_itself = 1U << 31;  // SS_AUTODISARM

const SignalAction& action_for(const KernelState::Process& process, int signal) {
  return process.actions->at(static_cast<std::size_t>(signal));
}

void take_default_action(Kernel& kernel, ProcessId process, int signal) {
  constexpr SignalSet stopping = signal_bit(SIGSTOP) | signal_bit(SIGTSTP) | signal_bit(SIGTTIN) | signal_bit(SIGTTOU);
  if (signal_bit(signal) & stopping) unsupported(concat("a stop by ", signal_name(signal)));
  if (process == 0 && signal == SIGABRT) throw Ending{Verdict::abort, signal, "the program aborted"};
  if (process == 0) throw Ending{Verdict::crash, signal, concat("the program was killed by ", signal_name(signal))};
  if (kernel.keeps_log()) kernel.note(concat(signal_name(signal), " kills T", kernel.state.processes[process].leader));
  end_child_process(kernel, process, signal);
}

bool accepts(const KernelState::Thread& thread, int signal) {
  return !thread.exited && ((~thread.blocked | thread.awaited) & signal_bit(signal)) != 0;
}

ThreadId recipient_in(Kernel& kernel, ProcessId process, int signal, bool prefers_current) {
  const auto is_able = [&](ThreadId thread) {
    return kernel.state.threads[thread].process == process && accepts(kernel.state.threads[thread], signal);
  };
  if (prefers_current && is_able(kernel.current())) return kernel.current();
  if (is_able(kernel.state.processes[process].leader)) return kernel.state.processes[process].leader;
  std::vector<ThreadId> able;
  for (ThreadId thread = 0; thread < static_cast<ThreadId>(kernel.state.threads.size()); ++thread) {
    if (is_able(thread)) able.push_back(thread);
  }
  if (able.empty()) return nobody;
  return able[kernel.choices.choose(ChoiceKind::recipient, kernel.current(), static_cast<std::uint32_t>(able.size()))];
}

// Real-time signals queue up, except that a timer has one at a time.
bool holds_already(const std::vector<SignalInfo>& pending, const SignalInfo& info) {
  return std::ranges::any_of(pending, [&](const SignalInfo& other) {
    const bool same_timer =
        info.code == SI_TIMER && other.code == SI_TIMER && ((info.source ^ other.source) & low_bytes(4)) == 0;
    return other.signal == info.signal && (info.code == SI_TIMER ? same_timer : info.signal < first_realtime_signal);
  });
}

// Faults come first, and then the lowest number.
int first_of(SignalSet signals) {
  return std::countr_zero((signals & fault_signals) ? signals & fault_signals : signals) + 1;
}

SignalSet set_of(const std::vector<SignalInfo>& pending) {
  SignalSet signals = 0;
  for (const SignalInfo& info : pending) signals |= signal_bit(info.signal);
  return signals;
}

bool is_on(const SignalStack& stack, Address stack_pointer) {
  return !(stack.flags & disarms_itself) && stack_pointer > stack.base && stack_pointer - stack.base <= stack.size;
}

}  // namespace

std::string signal_name(int signal) {
  const char* name = sigabbrev_np(signal);
  return name ? concat("SIG", name) : concat("signal ", signal);
}

bool is_ignored(const KernelState::Process& process, int signal) {
  constexpr SignalSet harmless = signal_bit(SIGCHLD) | signal_bit(SIGCONT) | signal_bit(SIGURG) | signal_bit(SIGWINCH);
  const Address handler = action_for(process, signal).handler;
  return handler == ignore_action || (handler == default_action && (signal_bit(signal) & harmless));
}

bool makes_a_difference(Kernel& kernel, ProcessId process, ThreadId thread, const SignalInfo& info) {
  const KernelState::Process& target = kernel.state.processes[process];
  const KernelState::Thread& first = kernel.state.threads[thread == nobody ? target.leader : thread];
  if (target.status || (thread != nobody && first.exited)) return false;
  // A blocked signal is kept, since its action may change.
  if (is_ignored(target, info.signal) && !(first.blocked & signal_bit(info.signal))) return false;
  return !holds_already(thread == nobody ? target.pending : first.pending, info);
}

void send_signal(Kernel& kernel, ProcessId process, ThreadId thread, const SignalInfo& info, bool prefers_current) {
  if (!makes_a_difference(kernel, process, thread, info)) return;
  KernelState::Process& target = kernel.state.processes[process];
  if (thread == nobody) {
    thread = recipient_in(kernel, process, info.signal, prefers_current);
    if (thread != nobody) kernel.state.threads[thread].for_process |= signal_bit(info.signal);
  }
  std::vector<SignalInfo>& pending = thread == nobody ? target.pending : kernel.state.threads[thread].pending;
  if (pending.size() == limits::pending_signals) reach_limit(concat(limits::pending_signals, " pending signals"));
  if (info.code != SI_KERNEL && info.code != SI_TIMER) kernel.pass_through_lock(signal_lock);
  if (thread != nobody && accepts(kernel.state.threads[thread], info.signal)) {
    const bool is_blocked = (kernel.state.threads[thread].blocked & signal_bit(info.signal)) != 0;
    if (!is_blocked && action_for(target, info.signal).handler == default_action && !is_ignored(target, info.signal)) {
      take_default_action(kernel, process, info.signal);
      return;
    }
    kernel.queue().interrupt(thread);
  }
  if (!holds_already(pending, info)) pending.push_back(info);
  ++kernel.state.signals_sent;
  kernel.queue().wake({}, UINT32_MAX, process_event);  // For a signalfd.
}

void pass_on_signals(Kernel& kernel) {
  KernelState::Thread& thread = kernel.self();
  if (thread.for_process == 0) return;
  thread.for_process &= set_of(thread.pending);
  for (const SignalInfo& info : std::exchange(thread.pending, {})) {
    if ((thread.for_process & signal_bit(info.signal)) && !accepts(thread, info.signal)) {
      send_signal(kernel, thread.process, nobody, info);
    } else {
      thread.pending.push_back(info);
    }
  }
}

SignalSet pending_signals(Kernel& kernel) { return set_of(kernel.self().pending) | set_of(kernel.process().pending); }

const SignalAction* action_that_is_due(Kernel& kernel) {
  while (has_signal_due(kernel)) {
    const SignalSet own = set_of(kernel.self().pending) & ~kernel.self().blocked;
    const int signal = first_of(own != 0 ? own : pending_signals(kernel) & ~kernel.self().blocked);
    if (!is_ignored(kernel.process(), signal)) return &action_for(kernel.process(), signal);
    take_pending(kernel, signal_bit(signal));
  }
  return nullptr;
}

std::optional<SignalInfo> take_pending(Kernel& kernel, SignalSet wanted) {
  for (std::vector<SignalInfo>* pending : {&kernel.self().pending, &kernel.process().pending}) {
    if ((set_of(*pending) & wanted) == 0) continue;
    const auto found = std::ranges::find(*pending, first_of(set_of(*pending) & wanted), &SignalInfo::signal);
    const SignalInfo info = *found;
    pending->erase(found);
    kernel.pass_through_lock(signal_lock);
    return info;
  }
  return std::nullopt;
}

void use_temporary_mask(Kernel& kernel, Address mask) {
  if (mask == 0 || kernel.self().usual_blocked) return;
  const SignalSet blocked = kernel.get<SignalSet>(mask) & ~unblockable;
  kernel.self().usual_blocked = std::exchange(kernel.self().blocked, blocked);
}

void end_temporary_mask(Kernel& kernel, bool was_interrupted) {
  KernelState::Thread& thread = kernel.self();
  if (!was_interrupted) thread.blocked = std::exchange(thread.usual_blocked, std::nullopt).value_or(thread.blocked);
}

std::optional<Delivery> next_delivery(Kernel& kernel, Address stack_pointer) {
  KernelState::Thread& thread = kernel.self();
  while (const std::optional<SignalInfo> info = take_pending(kernel, thread.exited ? 0 : ~thread.blocked)) {
    const SignalAction action = action_for(kernel.process(), info->signal);
    if (is_ignored(kernel.process(), info->signal)) continue;
    if (action.handler == default_action) {
      take_default_action(kernel, thread.process, info->signal);
      continue;
    }
    Delivery delivery{*info, action, std::exchange(thread.usual_blocked, std::nullopt).value_or(thread.blocked),
                      signal_stack_at(kernel, stack_pointer), stack_pointer - kernel.isa.abi.red_zone};
    SignalStack& stack = thread.signal_stack;
    if ((action.flags & SA_ONSTACK) && stack.size != 0 && !is_on(stack, stack_pointer))
      delivery.stack_top = stack.base + stack.size;
    if (stack.flags & disarms_itself) stack = {};
    thread.blocked |= (action.mask | ((action.flags & SA_NODEFER) ? 0 : signal_bit(info->signal))) & ~unblockable;
    if (action.flags & SA_RESETHAND)
      kernel.process().actions.edit().at(static_cast<std::size_t>(info->signal)).handler = default_action;
    pass_on_signals(kernel);
    return delivery;
  }
  end_temporary_mask(kernel, false);
  return std::nullopt;
}

void return_from_handler(Kernel& kernel, SignalSet mask, const SignalStack& signal_stack, Address stack_pointer) {
  kernel.self().blocked = mask & ~unblockable;
  pass_on_signals(kernel);
  if (!is_on(kernel.self().signal_stack, stack_pointer)) set_signal_stack(kernel, signal_stack, stack_pointer);
}

SignalStack signal_stack_at(Kernel& kernel, Address stack_pointer) {
  SignalStack stack = kernel.self().signal_stack;
  if (stack.size == 0) stack.flags |= SS_DISABLE;
  if (is_on(stack, stack_pointer)) stack.flags |= SS_ONSTACK;
  return stack;
}

void set_signal_stack(Kernel& kernel, const SignalStack& wanted, Address stack_pointer) {
  constexpr std::uint64_t smallest = 2048;
  const std::uint64_t mode = wanted.flags & low_bytes(4) & ~disarms_itself;
  require(!is_on(kernel.self().signal_stack, stack_pointer), EPERM);
  require(mode <= SS_DISABLE, EINVAL);
  require(mode == SS_DISABLE || wanted.size >= smallest, ENOMEM);
  kernel.self().signal_stack =
      mode == SS_DISABLE ? SignalStack{} : SignalStack{wanted.base, wanted.flags & disarms_itself, wanted.size};
}

void raise_fault(Kernel& kernel, const Fault& fault, bool may_be_handled) {
  if (fault.signal == SIGSEGV) refuse_memory_of_parent(kernel, fault.address);
  const std::string what = concat(fault.what, " (", signal_name(fault.signal), ")");
  const bool is_handled = may_be_handled && kernel.launch.revision.whole_kernel &&
                          action_for(kernel.process(), fault.signal).handler > ignore_action &&
                          !(kernel.self().blocked & signal_bit(fault.signal));
  if (!is_handled && kernel.self().process == 0) throw Ending{Verdict::crash, fault.signal, what};
  kernel.note(concat("faults: ", what));
  if (!is_handled) {
    end_child_process(kernel, kernel.self().process, fault.signal);
    return;
  }
  std::vector<SignalInfo>& pending = kernel.self().pending;
  pending.insert(pending.begin(), {fault.signal, 0, fault.code, fault.address});
}

}  // namespace fastlock::explorer
