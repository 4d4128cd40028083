// The system calls that set up, send and wait for signals.
#include <cerrno>

#include "explorer/kernel/processes.hpp"
#include "explorer/kernel/signals/signals.hpp"
#include "explorer/kernel/time.hpp"

namespace fastlock::explorer {
namespace {

int signal_number(std::uint64_t argument) {
  require(static_cast<std::uint32_t>(argument) <= last_signal, EINVAL);
  return static_cast<int>(argument);
}

CallResult change_action(Kernel& kernel, const Arguments& arguments) {
  using WithoutRestorer = std::array<std::uint64_t, 3>;
  const int signal = signal_number(arguments[0]);
  require(signal != 0 && (arguments[1] == 0 || !(signal_bit(signal) & unblockable)), EINVAL);
  const bool has_restorer = kernel.isa.abi.has_restorer;
  const SignalAction old = kernel.process().actions->at(static_cast<std::size_t>(signal));
  if (arguments[1] != 0) {
    const auto [handler, flags, third] = kernel.get<WithoutRestorer>(arguments[1]);
    kernel.process().actions.edit().at(static_cast<std::size_t>(signal)) =
        has_restorer ? kernel.get<SignalAction>(arguments[1]) : SignalAction{handler, flags, 0, third};
  }
  if (arguments[1] != 0 && is_ignored(kernel.process(), signal)) {
    const auto is_this = [signal](const SignalInfo& info) { return info.signal == signal; };
    std::erase_if(kernel.process().pending, is_this);
    for (KernelState::Thread& thread : kernel.state.threads) {
      if (thread.process == kernel.self().process) std::erase_if(thread.pending, is_this);
    }
  }
  if (has_restorer) kernel.put_if_wanted(arguments[2], old);
  if (!has_restorer) kernel.put_if_wanted(arguments[2], WithoutRestorer{old.handler, old.flags, old.mask});
  return {};
}

CallResult change_mask(Kernel& kernel, const Arguments& arguments) {
  const SignalSet old = kernel.self().blocked;
  if (arguments[1] != 0) {
    require(arguments[0] <= SIG_SETMASK, EINVAL);
    const auto set = kernel.get<SignalSet>(arguments[1]) & ~unblockable;
    kernel.self().blocked = std::array{old | set, old & ~set, set}.at(arguments[0]);
  }
  kernel.put_if_wanted(arguments[2], old);
  return {};
}

CallResult change_signal_stack(Kernel& kernel, const Arguments& arguments) {
  const Address stack_pointer = kernel.read_stack_pointer();
  const SignalStack old = signal_stack_at(kernel, stack_pointer);
  if (arguments[0] != 0) set_signal_stack(kernel, kernel.get<SignalStack>(arguments[0]), stack_pointer);
  kernel.put_if_wanted(arguments[1], old);
  return {};
}

// `given` is the address of a siginfo_t, or 0.
SignalInfo info_to_send(Kernel& kernel, std::uint64_t signal, int code, Address given) {
  SignalInfo info = given == 0 ? SignalInfo{0, 0, code, sender(kernel.process_id())} : kernel.get<SignalInfo>(given);
  info.signal = signal_number(signal);
  info.code = static_cast<std::int32_t>(info.code);
  return info;
}

CallResult signal_process(Kernel& kernel, std::uint64_t target, const SignalInfo& info) {
  const auto id = static_cast<std::int32_t>(target);
  const ProcessId owner = id > 0 ? kernel.state.threads[kernel.thread_with_id(target)].process : kernel.self().process;
  std::vector<ProcessId> targets;
  for (ProcessId each = 0; each < static_cast<ProcessId>(kernel.state.processes.size()); ++each) {
    const KernelState::Process& process = kernel.state.processes[each];
    if (id > 0 ? each == owner : !process.reaped && is_named_by(kernel, process, id) && (id != -1 || each != owner))
      targets.push_back(each);
  }
  require(!targets.empty(), ESRCH);
  if (info.signal == 0) return {.idle = true};
  kernel.fence_before_waking();
  if (kernel.keeps_log()) kernel.note(concat("sends ", signal_name(info.signal)));
  for (const ProcessId process : targets) send_signal(kernel, process, nobody, info);
  return {};
}

CallResult signal_thread(Kernel& kernel, std::optional<std::uint64_t> process_id, std::uint64_t task,
                         const SignalInfo& info) {
  require(static_cast<std::int32_t>(task) > 0, EINVAL);
  const ThreadId thread = kernel.thread_with_id(task);
  const ProcessId process = kernel.state.threads[thread].process;
  require(!process_id || static_cast<std::int32_t>(*process_id) == first_task + kernel.state.processes[process].leader,
          ESRCH);
  if (info.signal == 0) return {.idle = true};
  kernel.fence_before_waking();
  if (kernel.keeps_log() && thread != kernel.current())
    kernel.note(concat("sends ", signal_name(info.signal), " to T", thread));
  send_signal(kernel, process, thread, info);
  return {};
}

CallResult wait_for_handler(Kernel& kernel, Address mask) {
  use_temporary_mask(kernel, mask);
  if (kernel.self().call.wakening == Wakening::none) kernel.note("waits for a signal");
  return kernel.wait({}, false);
}

CallResult accept_signal(Kernel& kernel, const Arguments& arguments) {
  const SignalSet wanted = kernel.get<SignalSet>(arguments[0]) & ~unblockable;
  const Nanoseconds deadline = call_deadline(kernel, arguments[2]);
  kernel.self().awaited = 0;
  if (const std::optional<SignalInfo> info = take_pending(kernel, wanted)) {
    kernel.put_if_wanted(arguments[1], *info);
    return {info->signal};
  }
  if (deadline <= kernel.now()) return {.value = -EAGAIN, .idle = true};
  CallResult result = kernel.wait({.deadline = deadline}, false);
  if (result.turn == Turn::blocked) {
    kernel.self().awaited = wanted;
    kernel.note("waits for a signal");
  }
  return result;
}

}  // namespace

CallTable signal_calls() {
  using enum CallHandler::Ordering;
  return {
      {"rt_sigaction", loads, change_action},
      {"rt_sigprocmask", loads, change_mask},
      {"sigaltstack", loads, change_signal_stack},
      {"rt_sigreturn", loads,
       [](Kernel&, const Arguments&) { return CallResult{.then = CallResult::Then::leaves_handler}; }},
      {"rt_sigpending", loads,
       [](Kernel& k, const Arguments& a) {
         k.pass_through_lock(signal_lock);
         k.put(a[0], pending_signals(k) & k.self().blocked);
         return CallResult{.idle = true};
       }},
      {"kill", point,
       [](Kernel& k, const Arguments& a) { return signal_process(k, a[0], info_to_send(k, a[1], SI_USER, 0)); }},
      {"rt_sigqueueinfo", point,
       [](Kernel& k, const Arguments& a) { return signal_process(k, a[0], info_to_send(k, a[1], 0, a[2])); }},
      {"tkill", point,
       [](Kernel& k, const Arguments& a) {
         return signal_thread(k, std::nullopt, a[0], info_to_send(k, a[1], SI_TKILL, 0));
       }},
      {"tgkill", point,
       [](Kernel& k, const Arguments& a) { return signal_thread(k, a[0], a[1], info_to_send(k, a[2], SI_TKILL, 0)); }},
      {"rt_tgsigqueueinfo", point,
       [](Kernel& k, const Arguments& a) { return signal_thread(k, a[0], a[1], info_to_send(k, a[2], 0, a[3])); }},
      {"pause", full, [](Kernel& k, const Arguments&) { return wait_for_handler(k, 0); }},
      {"rt_sigsuspend", full, [](Kernel& k, const Arguments& a) { return wait_for_handler(k, a[0]); }},
      {"rt_sigtimedwait", full, accept_signal},
  };
}

}  // namespace fastlock::explorer
