// What the machine does when a thread leaves the Cpu: system calls, faults, signals, and instructions that it emulates.
#include "explorer/kernel/time.hpp"
#include "explorer/machine/machine.hpp"
#include "explorer/machine/signal_frames.hpp"

namespace fastlock::explorer {

void Machine::carry_out(const Instruction& instruction) {
  ++traps_;
  Cpu& cpu = executor().cpu();
  if (instruction.operation == Operation::pause) {
    executor().request(Turn::yield);
  } else if (instruction.operation == Operation::read_constant) {
    cpu.set(instruction.operand, instruction.constant);
  } else if (instruction.operation == Operation::read_counter) {
    const Nanoseconds now = read_clock(kernel_);
    cpu.set(instruction.operand, instruction.high_half == no_register ? now : now & low_bytes(4));
    cpu.set(instruction.high_half, now >> 32);
    cpu.set(instruction.cleared, 0);
    note_progress();
    sleeps_.progress();
    if (is_polling_clock(kernel_)) executor().request(Turn::yield);
    if (kernel_.self().exited) take_turn(Turn::blocked);
  } else {
    executor().settle(all_registers);
    system_call();
  }
}

void Machine::system_call() {
  Cpu& cpu = executor().cpu();
  Arguments arguments{};
  for (std::size_t i = 0; i < arguments.size(); ++i) arguments[i] = cpu.get(isa_.call_arguments[i]);
  if (launch_.revision.pinned_cpu && isa_.abi.call_flags != no_register) {
    cpu.set(isa_.abi.call_return_address, threads_[running_].pc);
    cpu.set(isa_.abi.call_flags, cpu.flags());
  }
  CallResult result = kernel_.call(cpu.get(isa_.call_number), arguments);
  if (!result.idle) note_progress();
  finish_call(std::move(result));
}

void Machine::finish_call(CallResult result) {
  using enum CallResult::Then;
  if (result.ending) {
    end(std::move(*result.ending));
    return;
  }
  Cpu& cpu = executor().cpu();
  executor().check_memory_limit();
  if (result.child) start_child(*result.child);
  if (result.thread_pointer) cpu.set_thread_pointer(*result.thread_pointer);
  if (result.then == returns || result.then == begins_schedules)
    cpu.set(isa_.call_result, static_cast<std::uint64_t>(result.value));
  if (result.then == awaits_cue) stopped_ = true;
  if (result.then == repeats || result.then == awaits_cue) threads_[running_].pc -= isa_.abi.call_size;
  if (result.then == leaves_handler) leave_signal_handler();
  if (result.then == begins_schedules && phase_ == Phase::starting && !launch_.find_start && core_ == &cores_.front())
    stopped_ = true;
  if (result.then == sleeps) {
    watch_sleeper();
  } else if (!result.idle) {
    sleeps_.progress();
  }
  threads_[running_].signal_delay = 0;  // Linux looks for signals whenever it returns to a thread.
  if (result.turn == Turn::blocked || kernel_.self().exited) {
    take_turn(Turn::blocked);
  } else if (result.turn) {
    executor().request(*result.turn);
  }
}

void Machine::start_child(const CallResult::Child& child) {
  Cpu& cpu = executor().cpu();
  suspend(*core_);
  if (suspended_.size() <= child.id) suspended_.resize(child.id + 1U);
  if (log_ && &core_of(child.id) == &cores_.front()) {
    log_->memory().add_thread(child.id, child.stack);
    log_->memory().set_thread_pointer(running_, cpu.thread_pointer());
    log_->memory().set_thread_pointer(child.id, child.thread_pointer.value_or(0));
  }
  cpu.set(isa_.call_result, 0);
  if (child.stack != 0) cpu.set(isa_.stack_pointer, child.stack);
  if (child.thread_pointer) cpu.set_thread_pointer(*child.thread_pointer);
  cpu.save(suspended_[child.id]);
  cpu.restore(suspended_[running_]);
  threads_.push_back({threads_[running_].pc, &suspended_[child.id]});
  if (Core& core = core_of(child.id); &core != core_) {
    core.executor.start(nullptr, log_, step_limit_, false);
    core.thread = nobody;
    if (log_) log_->copy_calls(running_, child.id);
  }
}

void Machine::fault(const Fault& fault) {
  ++traps_;
  try {
    raise_fault(kernel_, fault);
  } catch (Ending& ending) {
    end(std::move(ending));
  }
}

void Machine::deliver_signal() {
  Cpu& cpu = executor().cpu();
  executor().settle(all_registers);
  const Address stack_pointer = cpu.get(isa_.stack_pointer);
  if (const std::optional<Delivery> delivery = next_delivery(kernel_, stack_pointer)) {
    Address& pc = threads_[running_].pc;
    const std::string name = signal_name(delivery->info.signal);
    if (log_) {
      log_->enter_handler(running_, pc, stack_pointer, delivery->info.signal);
      kernel_.note(concat("handles ", name));
    }
    if (MemoryModel* model = kernel_.model()) model->clear_reservation(running_);
    kernel_.state.library.leave(running_);
    try {
      const Position interrupted_at = model_.now();
      pc = enter_handler(kernel_, cpu, *delivery, pc);
      if (!(signal_bit(delivery->info.signal) & fault_signals))
        executor().watch_handler(cpu.get(isa_.stack_pointer), interrupted_at);
    } catch (const CallError&) {
      raise_fault(kernel_, {SIGSEGV, 0, 0, concat("no room on the stack for the handler of ", name)}, false);
    }
  }
  note_progress();
  sleeps_.progress();
  if (kernel_.self().exited) take_turn(Turn::blocked);
}

void Machine::leave_signal_handler() {
  if (MemoryModel* model = kernel_.model()) model->clear_reservation(running_);
  if (log_) log_->leave_handler(running_);
  executor().watch_handler(0);
  try {
    threads_[running_].pc = leave_handler(kernel_, executor().cpu());
  } catch (const CallError&) {
    raise_fault(kernel_, {SIGSEGV, 0, 0, "a return from a handler whose frame is damaged"}, false);
  }
}

}  // namespace fastlock::explorer
