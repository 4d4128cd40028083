// Hashes a machine's state, saves it, and goes back to it.
#include "explorer/machine/states/state_space.hpp"

#include "explorer/kernel/state_hash.hpp"

namespace fastlock::explorer {

StateSpace::StateSpace(Machine& machine, std::function<bool(Turn)> at_turn)
    : machine_(machine), memory_(machine.model_), interceptor_(machine.launch_.interceptor) {
  if (interceptor_) first_interceptor_state_ = interceptor_->state;
  machine.watch_turn_ = [this, at_turn = std::move(at_turn)](Turn turn) {
    was_abandoned_ = !std::exchange(is_resuming_, false) && !at_turn(turn);
    return !was_abandoned_;
  };
  machine.model_.keep_journal(true);
  machine.kernel_.space(0).hashes_states = true;
  machine.executor().hash_steps(true);
}

StateSpace::~StateSpace() {
  machine_.watch_turn_ = nullptr;
  machine_.model_.keep_journal(false);
  machine_.kernel_.space(0).hashes_states = false;
  machine_.cores_.front().executor.hash_steps(false);
}

bool StateSpace::run(Policy& policy, std::uint64_t step_limit) {
  threads_.clear();
  if (interceptor_) interceptor_->state = first_interceptor_state_;
  memory_.return_to({});
  tally_ = {};
  machine_.has_resumed_call_ = false;
  step_began_at_ = 0;
  was_abandoned_ = false;
  machine_.run_schedule(policy, step_limit);
  return finish();
}

// What the last instructions have used counts too.
bool StateSpace::finish() {
  step_ = {};
  if (obstacle().empty()) close_step(false);
  return !was_abandoned_;
}

LibraryPart StateSpace::library_part() const {
  return machine_.running_ == nobody ? LibraryPart::none : machine_.core_->executor.library_part();
}

std::string_view StateSpace::obstacle() const {
  if (kernel_state().processes.size() > machine_.kernel_snapshot_.processes.size()) return "starts a child process";
  if (kernel_state().threads.size() > most_threads) return "has more than 64 threads";
  if (machine_.model_.has_summaries()) return "uses more than 512 pages of memory";
  return machine_.model_.journal_size() > most_changes ? "makes more than 4 million changes to memory" : "";
}

// Only the main stack, or one that ends at a guard page, is known to hold nothing else below the stack pointer.
void StateSpace::follow_stack(Thread& thread) {
  const Address pointer = machine_.executor().cpu().get(machine_.isa_.stack_pointer) - machine_.isa_.abi.red_zone;
  const AddressSpace& space = machine_.kernel_.space(0);
  if (thread.stack_top == 0 && (space.state(pointer) & page::writable)) {
    const Address bottom = space.start_of_run(pointer);
    if (bottom == layout::stack_top - layout::stack_size || (space.state(bottom - 1) & ~page::touched) == page::mapped)
      thread.stack_bottom = bottom;
    thread.stack_top = thread.stack_pointer = pointer;
  }
  constexpr Address most_popped = 65536;
  if (thread.stack_bottom == 0 || pointer < thread.stack_bottom) return;
  if (pointer > thread.stack_top &&
      (pointer - thread.stack_top > most_popped || space.start_of_run(pointer) != thread.stack_bottom))
    return;
  thread.stack_top = std::max(thread.stack_top, pointer);
  const Address before = std::exchange(thread.stack_pointer, pointer);
  memory_.discard_stack(thread.stack_bottom, std::max(before, pointer - std::min(pointer, most_popped)), pointer);
}

bool StateSpace::has_taken_away(const CellUse& use) const {
  const unsigned wanted = use.writes ? page::writable : page::readable;
  return (machine_.kernel_.space(0).state(use.cell) & (wanted | page::beyond_file)) != wanted ||
         machine_.kernel_.heap.has_freed_since(blocks_before_step_, use.cell);
}

StateSpace::Tally StateSpace::tally() const {
  const AddressSpace& space = machine_.kernel_.space(0);
  return {machine_.traps_ + load_barriers(), space.hash_of_states(), machine_.kernel_.heap.changes(),
          machine_.model_.fences_of_all() + space.code_changes()};
}

// A barrier shows even with nothing to commit, since it decides which cells a free() by another thread teaches.
void StateSpace::close_step(bool is_at_point) {
  memory_.update();
  const Tally before = std::exchange(tally_, tally());
  blocks_before_step_ = before.blocks;
  step_ = {machine_.running_, machine_.pc(), memory_.uses(),
           tally_.pages != before.pages || tally_.blocks != before.blocks,
           tally_.broadcasts != before.broadcasts || kernel_state().signals_sent != 0};
  step_.is_local = is_at_point && tally_.traps_and_barriers == before.traps_and_barriers && !step_.changes_layout &&
                   !step_.reaches_every_thread && std::ranges::none_of(step_.uses, &CellUse::commits);
}

void StateSpace::begin_step() {
  machine_.has_resumed_call_ = false;
  step_began_at_ = machine_.model_.now();
}

// A point is due but still to come after a free, and after a late load that this instruction has ended.
bool StateSpace::lacks_point(bool may_reorder) const {
  return machine_.has_resumed_call_ || machine_.executor().has_turn_due() ||
         (may_reorder && machine_.model_.has_floor_after(machine_.running_, step_began_at_));
}

void StateSpace::take_stock(Turn turn) {
  turn_ = turn;
  const ThreadId running = machine_.running_;
  const std::size_t known = std::max(threads_.size(), machine_.threads_snapshot_.size());
  threads_.resize(machine_.threads_.size());
  if (running != nobody) {
    Address& pc = machine_.threads_[running].pc;
    if (turn != Turn::blocked) pc = machine_.executor().pc();
    Thread& thread = threads_[running];
    follow_stack(thread);
    const bool has_exited = kernel_state().threads[running].exited;
    thread.registers = has_exited ? 1 : hash_of(machine_.executor().cpu().hash_of_state(), pc);
    // A new thread has its parent's registers.
    for (Thread& child : std::span(threads_).subspan(known)) child.registers = mix(thread.registers);
  }
  close_step(turn == Turn::point);
}

std::uint64_t StateSpace::hash_of_work(ThreadId thread) const {
  const DeferredWork* work = machine_.core_->executor.work_of(thread);
  if (!work) return 0;
  std::uint64_t hash = hash_of(work->provisional, work->corrected, work->is_due);
  for (const DeferredWork::Step& step : work->steps) {
    hash = hash_of(hash, step.pc, step.waits_for, step.results, step.hash_of_inputs, memory_.rank(step.view));
    for (const DeferredWork::Part& part : step.parts)
      hash = hash_of(hash, part.address, part.size, part.value, bits_of(part.late != 0, part.is_store, part.is_reload),
                     memory_.rank(part.view));
  }
  for (unsigned slot = 0; slot < slot_count; ++slot) {
    if (work->provisional & only(slot)) hash = hash_of(hash, memory_.rank(work->views.at(slot)));
    if ((work->corrected & only(slot)) && slot != vector_slot) hash = hash_of(hash, work->values.at(slot));
  }
  if (!(work->corrected & only(vector_slot))) return hash;
  for (const auto& [low, high] : work->vectors) hash = hash_of(hash, low, high);
  return hash;
}

std::uint64_t StateSpace::awake_threads() const {
  const RunQueue& queue = kernel_state().run_queue;
  std::uint64_t awake = 0;
  for (const ThreadId thread : queue.runnable())
    awake |= queue.wakening(thread) == Wakening::none ? std::uint64_t{1} << thread : 0;
  return awake;
}

std::uint64_t StateSpace::hash_of_memory(bool may_reorder) {
  return memory_.hash(awake_threads(), may_reorder, [this](ThreadId thread) { return hash_of_work(thread); });
}

// With no bound on preemptions, any thread may run next, so it does not matter which has just run.
std::uint64_t StateSpace::hash_of_machine(bool counts_preemptions) const {
  std::uint64_t hash = hash_of(hash_of_state(machine_.kernel_), machine_.kernel_.space(0).hash_of_states(),
                               machine_.kernel_.heap.hash_of_blocks(), awake_threads());
  for (const Thread& thread : threads_) hash = hash_of(hash, thread.registers);
  if (interceptor_) {
    for (const std::uint64_t word : interceptor_->state) hash = hash_of(hash, word);
  }
  if (!counts_preemptions || turn_ == Turn::blocked) return hash;
  return hash_of(hash, turn_, kernel_state().run_queue.current(), machine_.spins_.hash_of_repeats());
}

void StateSpace::save(Checkpoint& checkpoint) {
  Machine& machine = machine_;
  checkpoint.turn = turn_;
  checkpoint.threads = threads_;
  if (interceptor_) checkpoint.interceptor_state = interceptor_->state;
  checkpoint.memory_hash = memory_.mark();
  machine.model_.save(checkpoint.model);
  checkpoint.space = machine.kernel_.space(0).mark();
  machine.kernel_.heap.save(checkpoint.heap);
  checkpoint.kernel = machine.kernel_.state;
  machine.choices_.save(checkpoint.choices);
  machine.executor().save(checkpoint.executor);
  checkpoint.spins = machine.spins_;
  checkpoint.sleeps = machine.sleeps_;
  checkpoint.contexts.clear();
  machine.suspend(*machine.core_);
  checkpoint.flags = machine.executor().cpu().flags();
  checkpoint.thread_states = machine.threads_;
  checkpoint.contexts.assign(machine.suspended_.begin(), machine.suspended_.end());
  checkpoint.running = machine.running_;
  checkpoint.probing = machine.probing_;
  checkpoint.changes_seen = machine.changes_seen_;
}

bool StateSpace::resume(const Checkpoint& checkpoint) {
  Machine& machine = machine_;
  threads_ = checkpoint.threads;
  if (interceptor_) interceptor_->state = checkpoint.interceptor_state;
  memory_.return_to(checkpoint.memory_hash);
  machine.kernel_.space(0).return_to(checkpoint.space);
  machine.model_.restore(checkpoint.model);
  machine.kernel_.heap.return_to(checkpoint.heap);
  machine.kernel_.state = checkpoint.kernel;
  machine.choices_.return_to(checkpoint.choices);
  machine.spins_ = checkpoint.spins;
  machine.sleeps_ = checkpoint.sleeps;
  machine.threads_ = checkpoint.thread_states;
  std::ranges::copy(checkpoint.contexts, machine.suspended_.begin());
  machine.running_ = machine.core_->thread = checkpoint.running;
  machine.probing_ = checkpoint.probing;
  machine.changes_seen_ = checkpoint.changes_seen;
  machine.stopped_ = false;
  machine.ending_.reset();
  machine.executor().restore(checkpoint.executor);
  if (checkpoint.running != nobody) {
    Cpu& cpu = machine.executor().cpu();
    cpu.restore(machine.suspended_[checkpoint.running]);
    cpu.set_flags(checkpoint.flags);  // See Cpu::run().
  }
  tally_ = tally();
  begin_step();
  is_resuming_ = true;
  try {
    machine.take_turn(checkpoint.turn);
  } catch (Ending& ending) {
    machine.end(std::move(ending));
  }
  machine.run_threads();
  return finish();
}

}  // namespace fastlock::explorer
