// Sending signals, and taking them for their handlers.
#pragma once

#include <csignal>

#include "explorer/kernel/kernel.hpp"

namespace fastlock::explorer {

constexpr Address default_action = 0;
constexpr Address ignore_action = 1;
constexpr std::uint32_t signal_lock = 511;  // It stands for the timers' locks too.
constexpr SignalSet unblockable = signal_bit(SIGKILL) | signal_bit(SIGSTOP);
constexpr SignalSet fault_signals =
    signal_bit(SIGSEGV) | signal_bit(SIGBUS) | signal_bit(SIGILL) | signal_bit(SIGTRAP) | signal_bit(SIGFPE);

std::string signal_name(int signal);
constexpr std::uint64_t sender(std::int32_t process_id) {
  return static_cast<std::uint32_t>(process_id) | std::uint64_t{user_id} << 32;
}
bool is_ignored(const KernelState::Process& process, int signal);

// To one thread, or with `nobody` to the process. Linux then prefers its main thread, or the running one for a timer of
// CPU time. Throws an Ending if that kills the program.
void send_signal(Kernel& kernel, ProcessId process, ThreadId thread, const SignalInfo& info,
                 bool prefers_current = false);
// False if the signal would be ignored, or merged with one that is pending.
bool makes_a_difference(Kernel& kernel, ProcessId process, ThreadId thread, const SignalInfo& info);

// The rest are about the current thread.
void pass_on_signals(Kernel& kernel);  // The process's, which it had been picked for and now blocks.
SignalSet pending_signals(Kernel& kernel);
inline bool has_signal_due(Kernel& kernel) {
  return (!kernel.self().pending.empty() || !kernel.process().pending.empty()) &&
         (pending_signals(kernel) & ~kernel.self().blocked) != 0;
}
const SignalAction* action_that_is_due(Kernel& kernel);  // Null if no signal would interrupt a wait.
std::optional<SignalInfo> take_pending(Kernel& kernel, SignalSet wanted);

// For a call that has a mask of its own. After EINTR, the handler's return restores the usual one.
void use_temporary_mask(Kernel& kernel, Address mask);
void end_temporary_mask(Kernel& kernel, bool was_interrupted);

// What goes into the frame of a handler that is about to run.
struct Delivery {
  SignalInfo info;
  SignalAction action;
  SignalSet mask;  // To restore.
  SignalStack signal_stack;
  Address stack_top;
};
// Carries out the default actions of the signals that are due, until one has a handler.
std::optional<Delivery> next_delivery(Kernel& kernel, Address stack_pointer);
void return_from_handler(Kernel& kernel, SignalSet mask, const SignalStack& signal_stack, Address stack_pointer);

SignalStack signal_stack_at(Kernel& kernel, Address stack_pointer);
void set_signal_stack(Kernel& kernel, const SignalStack& wanted, Address stack_pointer);

struct Fault {
  int signal = 0;
  int code = 0;
  Address address = 0;
  std::string what{};
};
// Makes its signal due, or ends the process: a child at once, and the program by throwing an Ending.
void raise_fault(Kernel& kernel, const Fault& fault, bool may_be_handled = true);

}  // namespace fastlock::explorer
