// A machine whose threads exist from the start and never call the kernel.
#include "explorer/machine/bare_machine.hpp"

namespace fastlock::explorer {

void BareMachine::set_up_threads(Address, Address) {
  Cpu& cpu = executor().cpu();
  Cpu::Context blank;
  cpu.save(blank);
  for (const BareThread& thread : bare_threads_) {
    cpu.restore(blank);
    for (const auto& [slot, value] : thread.registers) cpu.set(slot, value);
    add_first_thread(thread.entry, thread.end);
  }
}

void BareMachine::system_call() {
  const ThreadId thread = run_queue().current();
  if (executor().pc() != bare_threads_[thread].end)
    end({Verdict::unsupported, 0, "a litmus test cannot make a system call"});
  model().end_thread(thread);
  run_queue().remove(thread);
  take_turn(Turn::blocked);
}

std::uint64_t BareMachine::register_value(ThreadId thread, unsigned slot) {
  enter(thread);
  return executor().cpu().get(slot);
}

}  // namespace fastlock::explorer
