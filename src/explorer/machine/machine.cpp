// One guest program: its start-up, its snapshot, and the loop that switches threads.
#include "explorer/machine/machine.hpp"

#include "explorer/core/scripted_policy.hpp"
#include "explorer/kernel/mappings.hpp"
#include "explorer/kernel/rounds.hpp"
#include "explorer/kernel/time.hpp"

namespace fastlock::explorer {

struct Snapshot {
  AddressSpace::Image memory;
  std::shared_ptr<const Heap::Image> heap;
  KernelState kernel;
  std::vector<Machine::ThreadState> threads;
  std::deque<Cpu::Context> contexts;
};

Machine::Machine(const Launch& launch, EventLog* log)
    : launch_(launch),
      isa_(*launch.program->isa),
      log_(log),
      kernel_(launch, choices_),
      model_(isa_.rules, kernel_.space(0), choices_, launch.revision),
      core_(&cores_.emplace_back(*this, 0)) {
  kernel_.read_stack_pointer = [this] { return executor().cpu().get(isa_.stack_pointer); };
  model_.make_held_stores = [this] { cores_.front().executor.complete_all_work(); };
  executor().watch_heap(kernel_.heap);
  executor().watch_library(kernel_.state.library);
}

Machine::Machine(const Launch& launch, const std::shared_ptr<const Snapshot>& snapshot) : Machine(launch) {
  if (snapshot) take_over(*snapshot);
}

void Machine::take_over(const Snapshot& snapshot) {
  core_ = &cores_.front();
  model_.start(nullptr);
  kernel_.state = snapshot.kernel;
  kernel_.space(0).load(snapshot.memory);
  kernel_.heap.load(*snapshot.heap);
  executor().watch_library(kernel_.state.library);
  threads_ = snapshot.threads;
  contexts_at_snapshot_ = snapshot.contexts;
  ending_.reset();
  finish_start_up();
}

std::shared_ptr<const Snapshot> Machine::snapshot() {
  if (phase_ != Phase::scheduling) return nullptr;
  kernel_.space(0).roll_back();
  kernel_.heap.roll_back();
  return std::make_shared<Snapshot>(Snapshot{kernel_.space(0).image(), kernel_.heap.image(), kernel_snapshot_,
                                             threads_snapshot_, contexts_at_snapshot_});
}

Outcome Machine::run(Policy& policy, std::uint64_t step_limit) {
  if (phase_ == Phase::unstarted) start_up();
  if (phase_ == Phase::scheduling) run_schedule(policy, step_limit);
  return outcome();
}

void Machine::run_schedule(Policy& policy, std::uint64_t step_limit) {
  choices_.start(policy);
  step_limit_ = std::min(step_limit, launch_.step_limit);
  restore_snapshot();
  begin_schedule();
  run_threads();
}

void Machine::set_log(EventLog* log) {
  if (phase_ == Phase::unstarted) start_up();
  log_ = log;
  if (!log) return;
  log->forget_events();
  log->forget_threads();
  for (const Module& module : *(has_snapshot() ? kernel_snapshot_ : kernel_.state).modules)
    log->add_image(module.begin, module.end);
}

void Machine::start_up() {
  ScriptedPolicy defaults({});
  choices_.start(defaults);
  phase_ = Phase::starting;
  step_limit_ = launch_.step_limit * launch_.revision.start_up_factor;
  kernel_.attach(nullptr, log_);
  executor().start(nullptr, log_, step_limit_);
  const Entry entry = load_image(kernel_);
  if (log_) {
    log_->add_region(MemoryLog::Region::Kind::program_break, 0, layout::heap, layout::heap_end);
    log_->add_region(MemoryLog::Region::Kind::unused_stack, 0, layout::stack_top - layout::stack_size,
                     layout::stack_top);
    log_->memory().add_thread(0, entry.stack);
  }
  set_up_threads(entry.pc, entry.stack);
  finish_start_up();
}

// Each cue's part begins alike, whether this machine ran the part before it or took that over from a snapshot.
void Machine::finish_start_up() {
  ScriptedPolicy defaults({});
  const KernelState::Rounds& rounds = kernel_.state.rounds;
  while (!ending_ && rounds.awaits_cue && rounds.cues < launch_.harness->cues.size()) {
    choices_.start(defaults);
    phase_ = Phase::starting;
    step_limit_ = launch_.step_limit * limits::cue_factor;
    suspended_ = std::move(contexts_at_snapshot_);
    suspended_.resize(threads_.size());
    for (std::size_t thread = 0; thread < threads_.size(); ++thread) threads_[thread].context = &suspended_[thread];
    start_running(nullptr);
    run_part_of_start_up();
  }
  if (std::ranges::any_of(std::span(kernel_.state.processes).subspan(1),
                          [](const auto& child) { return !child.status; }))
    end({Verdict::unsupported, 0, "the explorer does not model a child process that is running when schedules begin"});
  phase_ = Phase::ended_in_start_up;
  if (ending_) return;
  if (log_) log_->forget_events();
  keep_snapshot();
}

void Machine::set_up_threads(Address pc, Address stack) {
  executor().cpu().set(isa_.stack_pointer, stack);
  threads_ = {{pc}};
  core_->thread = 0;
  run_part_of_start_up();
}

void Machine::run_part_of_start_up() {
  run_threads();
  suspend(cores_.front());
  contexts_at_snapshot_ = std::exchange(suspended_, {});
}

void Machine::add_first_thread(Address entry, Address end) {
  if (!threads_.empty()) kernel_.add_thread({});
  executor().cpu().save(contexts_at_snapshot_.emplace_back());
  threads_.push_back({entry, nullptr, end});
}

void Machine::keep_snapshot() {
  phase_ = Phase::scheduling;
  kernel_.space(0).checkpoint();
  kernel_.heap.checkpoint();
  contexts_at_snapshot_.resize(threads_.size());
  for (std::size_t thread = 0; thread < threads_.size(); ++thread)
    threads_[thread].context = &contexts_at_snapshot_[thread];
  kernel_snapshot_ = kernel_.state;
  threads_snapshot_ = threads_;
}

void Machine::restore_snapshot() {
  kernel_.space(0).roll_back();
  kernel_.heap.roll_back();
  kernel_.state = kernel_snapshot_;
  model_.start(log_);
  for (std::size_t thread = 1; thread < threads_snapshot_.size(); ++thread) model_.add_thread(nobody);
  threads_ = threads_snapshot_;
  start_running(&model_);
}

void Machine::start_running(MemoryModel* model) {
  kernel_.attach(model, log_);
  for (Core& core : cores_) core.thread = nobody;
  core_ = &cores_.front();
  executor().start(model, log_, step_limit_);
  running_ = nobody;
  stopped_ = false;
  ending_.reset();
  spins_.progress();
  sleeps_.progress();
  probing_ = false;
  changes_seen_ = steps_at_turn_ = 0;
}

void Machine::run_threads() {
  try {
    while (!stopped_) run_current();
  } catch (Ending& ending) {
    end(std::move(ending));
  }
}

void Machine::run_current() {
  const ThreadId id = run_queue().current();
  enter(id);
  if (const Wakening wakening = run_queue().take_wakening(); wakening != Wakening::none) {
    has_resumed_call_ = true;
    CallResult result = kernel_.resume(wakening);
    // Otherwise a timer that keeps waking a thread in vain would never bring the schedule to a limit.
    if (result.turn == Turn::blocked && wakening == Wakening::interrupted) executor().charge(Executor::quantum);
    finish_call(std::move(result));
    return;
  }

  ThreadState& thread = threads_[id];
  std::optional<std::uint64_t>& delay = thread.signal_delay;
  if (!has_signal_due(kernel_)) {
    delay.reset();
  } else if (!delay) {
    delay = choices_.choose(ChoiceKind::signal, id, Executor::quantum);  // So it can come at any instruction.
  }
  if (delay == 0) {
    deliver_signal();
    return;
  }

  const std::uint64_t steps_before = executor().steps();
  executor().stop_at(phase_ == Phase::starting && core_ == &cores_.front() ? kernel_.state.start : thread.end);
  const Instruction* instruction = nullptr;
  try {
    instruction = executor().run(thread.pc, delay.value_or(UINT64_MAX));
  } catch (const Ending&) {
    thread.pc = executor().pc();
    throw;
  }
  thread.pc = executor().pc();
  if (delay) *delay -= std::min(*delay, executor().steps() - steps_before);
  if (stopped_) return;
  if (executor().faulted() || (delay && instruction && instruction->operation == Operation::system_call)) {
    delay = 0;  // The handler runs before the call.
    if (kernel_.state.threads[id].exited) take_turn(Turn::blocked);
  } else if (instruction && ends_start_up(*instruction)) {
    stopped_ = true;
  } else if (instruction && !is_left_before(*instruction)) {
    thread.pc += instruction->size;
    carry_out(*instruction);
  } else if (watch_turn_ && thread.was_left_before && !watch_turn_(Turn::before)) {
    end({});
  }
}

bool Machine::is_left_before(const Instruction& instruction) {
  return instruction.operation == Operation::system_call &&
         executor().is_left_before(kernel_.kind_of_call(executor().cpu().get(isa_.call_number)));
}

bool Machine::switches_before(const Upcoming& upcoming) {
  bool& was_left = threads_[running_].was_left_before;
  if (std::exchange(was_left, false)) return false;
  run_queue().switch_before(upcoming, choices_);
  return was_left = run_queue().current() != running_;
}

bool Machine::ends_start_up(const Instruction& instruction) {
  if (phase_ != Phase::starting || instruction.operation != Operation::system_call) return false;
  if (waits_for_mark()) return executor().pc() == kernel_.state.start;
  return kernel_.starts_concurrency(executor().cpu().get(isa_.call_number));
}

Machine::Core& Machine::core_of(ThreadId thread) {
  const unsigned space = kernel_.state.processes[kernel_.state.threads[thread].process].space;
  while (cores_.size() <= space) cores_.emplace_back(*this, static_cast<unsigned>(cores_.size()));
  return cores_[space];
}

void Machine::suspend(Core& core) {
  if (core.thread == nobody) return;
  if (suspended_.size() <= core.thread) suspended_.resize(core.thread + 1U);
  core.executor.cpu().save(suspended_[core.thread]);
  threads_[core.thread].context = &suspended_[core.thread];
}

void Machine::enter(ThreadId thread) {
  if (Core& core = kernel_.state.processes.size() == 1 ? *core_ : core_of(thread); &core != core_) {
    core.executor.take_over_from(executor());
    core_ = &core;
  }
  if (core_->thread != thread) {
    suspend(*core_);
    executor().cpu().restore(*threads_[thread].context);
    core_->thread = thread;
  }
  running_ = thread;
  executor().select(thread);
}

bool Machine::take_turn(Turn turn) {
  if (watch_turn_ && !stopped_ && !watch_turn_(turn)) {
    end({});
    return false;
  }
  if (launch_.harness) watch_actors(turn);
  if (turn == Turn::yield) probe_for_livelock();
  if (turn == Turn::blocked && run_queue().runnable().empty() && sleepers_are_stuck()) return false;
  if (!stopped_ && !pick_thread(kernel_, turn)) {
    end(run_queue().waits().empty()
            ? Ending{}
            : Ending{Verdict::deadlock, 0, "deadlock: every thread is blocked, and no timer is set"});
  }
  if (probing_ && launch_.revision.has_every_point) end_probe_if_woken();
  return !stopped_ && run_queue().current() == running_ && !has_signal_due(kernel_);
}

void Machine::used_quantum(std::uint64_t instructions) {
  if (launch_.revision.computing_takes_time) compute_for(kernel_, instructions);  // A nanosecond for each.
}

void Machine::end(Ending ending) {
  if (ending_) return;
  stopped_ = true;
  ending_ = launch_.harness ? judge_round(kernel_, std::move(ending)) : std::move(ending);
  executor().halt();
  if (log_) log_final_state();
}

void Machine::log_final_state() {
  // A VM has many threads of its own, which always wait.
  const auto matters = [this](ThreadId thread) {
    return kernel_.state.rounds.round == 0 || is_busy_with_test(kernel_.state, thread);
  };
  for (const Wait& wait : run_queue().waits()) {
    if (!matters(wait.thread)) continue;
    const Address word = wait.futex.word;
    const ProcessId process = kernel_.state.threads[wait.thread].process;
    std::uint64_t value = 0;
    if (word != 0) {
      value = phase_ == Phase::scheduling && process == 0
                  ? model_.newest_value(word, 4)
                  : kernel_.space(kernel_.state.processes[process].space).read(word, 4);
    }
    log_->add({.kind = Event::Kind::waiting,
               .thread = wait.thread,
               .address = word,
               .size = 4,
               .value = value,
               .expected = wait.expected,
               .text = wait.bitset == 0 ? "sleeps" : "waits"});
  }
  for (const ThreadId thread : run_queue().runnable()) {
    if (matters(thread))
      log_->add({.kind = Event::Kind::spinning, .thread = thread, .address = log_->last_global(thread)});
  }
  log_->add({.kind = Event::Kind::end, .thread = running_});
}

std::vector<Address> Machine::learnt_cells() const {
  std::vector<Address> learnt = model_.learnt();
  learnt.insert(learnt.end(), model_.unfenced().begin(), model_.unfenced().end());
  return learnt;
}

Outcome Machine::outcome() {
  const auto own_threads = [](const KernelState& state, bool only_ended) {
    return std::ranges::count_if(state.threads,
                                 [&](const auto& each) { return each.process == 0 && (each.exited || !only_ended); });
  };
  const auto ended_early = own_threads(kernel_snapshot_, true);
  const bool had_threads = own_threads(kernel_.state, false) - ended_early > 1;
  return {.ending = ending_.value_or(Ending{}),
          .thread = running_,
          .pc = executor().pc(),
          .started_threads = phase_ == Phase::scheduling,
          .had_threads = had_threads,
          .had_choices = phase_ == Phase::scheduling && (had_threads || choices_.had_alternatives()),
          .came_after_threads = ended_early != 0 && !had_threads,
          .awaited_mark = waits_for_mark(),
          .steps = executor().steps(),
          .points = choices_.points(),
          .preemptions = choices_.preemptions(),
          .choices = choices_.made(),
          .learnt = learnt_cells(),
          .output = kernel_.state.output,
          .reports = kernel_.state.reports};
}

}  // namespace fastlock::explorer
