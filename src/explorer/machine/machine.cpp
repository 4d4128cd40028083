// One guest process: its snapshot, and the loop that switches threads and carries out system calls.
#include "explorer/machine/machine.hpp"
#include "explorer/core/scripted_policy.hpp"

#include <algorithm>
#include <cerrno>

namespace fastlock::explorer {

Machine::Machine(const Launch& launch, EventLog* log)
    : launch_(launch),
      isa_(*launch.program->isa),
      log_(log),
      model_(isa_.rules, space_, choices_),
      kernel_(launch, space_, choices_),
      executor_(launch, space_, watch_, *this) {}

Outcome Machine::run(Policy& policy, std::uint64_t step_limit) {
  if (phase_ == Phase::unstarted) {
    ScriptedPolicy defaults({});
    choices_.start(defaults);
    start_up();
  }
  if (phase_ == Phase::scheduling) {
    choices_.start(policy);
    restore_snapshot(step_limit);
    begin_schedule();
    run_threads();
  }
  return outcome();
}

void Machine::start_up() {
  phase_ = Phase::starting;
  kernel_.attach(nullptr, log_);
  executor_.start(nullptr, log_, limits::steps);
  set_up_threads(kernel_.load_program());
  phase_ = ended_ ? Phase::ended_in_start_up : Phase::scheduling;
  space_.checkpoint();
  kernel_snapshot_ = kernel_.state;
  threads_snapshot_ = threads_;
}

void Machine::set_up_threads(Address stack) {
  executor_.cpu().set(isa_.stack_pointer, stack);
  threads_ = {{launch_.program->entry, at_snapshot(0)}};
  on_cpu_ = 0;
  run_threads();
  executor_.cpu().save(at_snapshot(0));
}

void Machine::add_first_thread(Address entry, Address end) {
  const ThreadId id = threads_.empty() ? 0 : run_queue().add_thread();
  executor_.cpu().save(at_snapshot(id));
  threads_.push_back({entry, at_snapshot(id), end});
}

void Machine::restore_snapshot(std::uint64_t step_limit) {
  space_.roll_back();
  model_.start(log_);
  for (std::size_t i = 1; i < threads_snapshot_.size(); ++i) model_.add_thread(nobody);
  kernel_.state = kernel_snapshot_;
  kernel_.attach(&model_, log_);
  executor_.start(&model_, log_, step_limit);
  threads_ = threads_snapshot_;
  on_cpu_ = nobody;
  ended_ = false;
  watch_.progress();
  probing_ = false;
  changes_seen_ = 0;
}

// Until the program ends or, in start-up, is about to start a thread.
void Machine::run_threads() {
  while (!ended_) {
    const ThreadId thread = run_queue().current();
    enter(thread);
    executor_.stop_at(threads_[thread].end);
    const Instruction* instruction = executor_.run(thread, threads_[thread].pc);
    threads_[thread].pc = executor_.pc();
    if (!instruction) continue;
    const bool calls = instruction->operation == Operation::system_call;
    if (calls && phase_ == Phase::starting && kernel_.is_clone(executor_.cpu().get(isa_.call_number))) return;
    threads_[thread].pc += instruction->size;
    carry_out(*instruction);
  }
}

void Machine::enter(ThreadId thread) {
  Cpu& cpu = executor_.cpu();
  if (on_cpu_ != thread) {
    if (on_cpu_ != nobody) cpu.save(threads_[on_cpu_].context = suspended(on_cpu_));
    cpu.restore(threads_[thread].context);
    on_cpu_ = thread;
  }
  const RunQueue::Wakening wakening = run_queue().take_wakening();
  if (wakening == RunQueue::Wakening::none) return;
  const bool timed_out = wakening == RunQueue::Wakening::timed_out;
  if (timed_out) cpu.set(isa_.call_result, static_cast<std::uint64_t>(-ETIMEDOUT));
  if (phase_ == Phase::scheduling) model_.synchronize(thread);
  if (log_) log_->add({.thread = thread, .text = timed_out ? "times out" : "wakes"});
}

void Machine::carry_out(const Instruction& instruction) {
  Cpu& cpu = executor_.cpu();
  if (instruction.operation == Operation::pause) {
    executor_.request(Turn::yield);
  } else if (instruction.operation == Operation::read_constant) {
    cpu.set(instruction.operand, instruction.constant);
  } else if (instruction.operation == Operation::read_counter) {
    const Nanoseconds now = run_queue().read_clock();
    cpu.set(instruction.operand, instruction.high_half == no_register ? now : now & low_bytes(4));
    cpu.set(instruction.high_half, now >> 32);
    cpu.set(instruction.cleared, 0);
    note_progress();
  } else {
    executor_.settle(all_registers);
    system_call();
  }
}

void Machine::system_call() {
  Cpu& cpu = executor_.cpu();
  Kernel::Arguments arguments{};
  for (std::size_t i = 0; i < arguments.size(); ++i) arguments[i] = cpu.get(isa_.call_arguments[i]);
  Kernel::Result result = kernel_.call(cpu.get(isa_.call_number), arguments);
  if (result.ending) {
    end(std::move(*result.ending));
    return;
  }
  executor_.check_memory_limit();
  if (result.child) start_child(*result.child);
  if (result.thread_pointer) cpu.set_thread_pointer(*result.thread_pointer);
  cpu.set(isa_.call_result, static_cast<std::uint64_t>(result.value));
  if (!result.idle) note_progress();
  if (result.turn == Turn::blocked) {
    take_turn(Turn::blocked);
  } else if (result.turn) {
    executor_.request(*result.turn);
  }
}

void Machine::start_child(const Kernel::NewThread& child) {
  Cpu& cpu = executor_.cpu();
  cpu.save(suspended(on_cpu_));
  cpu.set(isa_.call_result, 0);
  if (child.stack != 0) cpu.set(isa_.stack_pointer, child.stack);
  if (child.thread_pointer) cpu.set_thread_pointer(*child.thread_pointer);
  cpu.save(suspended(child.id));
  cpu.restore(suspended(on_cpu_));
  threads_.push_back({threads_[on_cpu_].pc, suspended(child.id)});
}

bool Machine::take_turn(Turn turn) {
  if (turn == Turn::yield) probe_for_livelock();
  const ThreadId before = run_queue().current();
  if (!ended_ && !run_queue().pick(turn, choices_)) {
    end(run_queue().waits().empty()
            ? Ending{}
            : Ending{Verdict::deadlock, 0, "deadlock: every thread is blocked, and no timer is set"});
  }
  return !ended_ && run_queue().current() == before;
}

void Machine::probe_for_livelock() {
  const std::uint64_t changes = run_queue().wakenings() + model_.learnt().size();
  if (changes != changes_seen_) note_progress();
  changes_seen_ = changes;
  watch_.count_yield();
  if (!watch_.probing()) return;
  if (!probing_) {
    probing_ = true;
    choices_.set_defaults_only(true);
    if (phase_ == Phase::scheduling) model_.set_sequential(true);
  }
  if (watch_.wants_sample(on_cpu_)) {
    executor_.settle(all_registers);
    watch_.sample(on_cpu_, executor_.cpu().hash_of_registers() + executor_.pc());
  }
  const std::vector<ThreadId>& runnable = run_queue().runnable();
  if (!std::ranges::all_of(runnable, [this](ThreadId thread) { return watch_.stuck(thread); })) {
    run_queue().pass_time(1000);  // A spin that counts is never stuck, and may be waiting for a sleeper.
  } else if (!run_queue().skip_to_deadline()) {
    end({Verdict::livelock, 0, "livelock: a spin can never end, because no thread is left to change what it reads"});
  }
}

void Machine::shared_value_changed() {
  // With no other thread to see the change, it is only part of this thread's state.
  if (run_queue().runnable().size() < 2) return;
  watch_.forget_reads();
  note_progress();
}

void Machine::note_progress() {
  watch_.progress();
  if (!probing_) return;
  probing_ = false;
  choices_.set_defaults_only(false);
  model_.set_sequential(false);
}

void Machine::end(Ending ending) {
  if (ended_) return;
  ended_ = true;
  ending_ = std::move(ending);
  executor_.halt();
  if (log_) log_final_state();
}

void Machine::log_final_state() {
  for (const Wait& wait : run_queue().waits()) {
    std::uint64_t value = 0;
    if (wait.futex != 0)
      value = phase_ == Phase::scheduling ? model_.newest_value(wait.futex, 4) : space_.read(wait.futex, 4);
    log_->add({.kind = Event::Kind::waiting,
               .thread = wait.thread,
               .address = wait.futex,
               .size = 4,
               .value = value,
               .expected = wait.expected});
  }
  for (const ThreadId thread : run_queue().runnable())
    log_->add({.kind = Event::Kind::spinning, .thread = thread, .address = log_->last_global(thread)});
  log_->add({.kind = Event::Kind::end, .thread = on_cpu_});
}

Outcome Machine::outcome() {
  return {.ending = ending_,
          .thread = on_cpu_,
          .pc = executor_.pc(),
          .started_threads = phase_ == Phase::scheduling,
          .steps = executor_.steps(),
          .points = choices_.points(),
          .choices = choices_.made(),
          .learnt = model_.learnt(),
          .output = kernel_.state.output,
          .reports = kernel_.state.reports};
}

}  // namespace fastlock::explorer
