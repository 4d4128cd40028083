// One guest program. It runs start-up once, and then any number of schedules from the snapshot that start-up leaves.
#pragma once

#include "base/stop_request.hpp"
#include "explorer/kernel/kernel.hpp"
#include "explorer/machine/executor.hpp"

namespace fastlock::explorer {

struct Snapshot;

class Machine : Executor::Host {
 public:
  // The launch, its program and the log must outlive the machine. A machine with a log is for one schedule.
  explicit Machine(const Launch& launch, EventLog* log = nullptr);
  // Skips start-up, unless the snapshot is null. It must come from a machine with an equal launch.
  Machine(const Launch& launch, const std::shared_ptr<const Snapshot>& snapshot);

  // Starts afresh from a snapshot, and keeps only its translations of code, which take long to make. The launch may
  // have more cues than the snapshot's had, and then start-up goes on with those.
  void take_over(const Snapshot& snapshot);

  // A schedule depends on nothing but the launch, these cells and the policy's answers.
  void set_contended(std::span<const Address> cells) { model_.set_contended(cells); }
  Outcome run(Policy& policy, std::uint64_t step_limit = limits::most_steps);
  // A long run is cut off at this time, and shows nothing.
  void set_deadline(Clock::time_point deadline) { deadline_ = deadline; }
  void heed_stop_request() { heeds_stop_ = true; }  // It then cuts a long run off too.

  // For the schedules that follow, each of which starts it afresh. It lacks the calls that start-up was in.
  void set_log(EventLog* log);
  // The instruction that the last run had there. From now on, the launch's Interceptor is asked about it.
  Instruction hand_to_interceptor(Address pc) { return cores_.front().executor.code().decode_and_forget(pc); }
  // Of the running thread.
  std::uint64_t register_value(unsigned slot) const { return core_->executor.cpu().get(slot); }
  ThreadId running() const { return running_; }
  Address pc() const { return core_->executor.pc(); }
  std::string text_at(Address pc) { return cores_.front().executor.code().text(pc); }

  void start_up();  // The first run does this if it has not been done.
  // For after start-up. There is none if the program ended there.
  std::shared_ptr<const Snapshot> snapshot();
  const std::vector<Module>& modules() const { return *kernel_.state.modules; }  // As the last run left them.

  // inspection.cpp. These are for the threads of the program's own process, within an Observer's call or after a run.
  const KernelState& kernel_state() const { return kernel_.state; }
  bool has_snapshot() const { return phase_ == Phase::scheduling; }
  bool has_started(ThreadId thread) const { return thread < threads_.size(); }
  Address saved_pc(ThreadId thread) const { return threads_[thread].pc; }  // Not of one that is running.
  const Cpu& registers_of(ThreadId thread, Cpu& spare);
  std::vector<MemoryModel::LateRegister> late_registers(ThreadId thread) const;
  std::string memory_seen_by(ThreadId thread, Address address, std::size_t size);  // As far as it is mapped.

  struct ThreadState {
    Address pc = 0;
    const Cpu::Context* context = nullptr;  // Its registers, unless they are on a Cpu.
    Address end = 0;
    std::optional<std::uint64_t> signal_delay{};  // The instructions that it may still run, once a signal is due.
    bool was_left_before = false;                 // Its next instruction has been put to the policy already.
  };

 protected:
  // Makes the threads that every schedule starts with. Here the main thread runs start-up, and may start others.
  virtual void set_up_threads(Address pc, Address stack);
  virtual void begin_schedule() {}
  virtual void system_call();

  // For set_up_threads(). The thread has the registers that the Cpu has now, and makes a system call at `end`.
  void add_first_thread(Address entry, Address end);
  void enter(ThreadId thread);  // Puts its registers on its process's Cpu.
  bool take_turn(Turn turn) final;
  void end(Ending ending) final;

  Executor& executor() { return core_->executor; }
  MemoryModel& model() { return model_; }
  RunQueue& run_queue() { return kernel_.queue(); }

 private:
  friend class StateSpace;

  // Runs the threads of one address space.
  struct Core {
    Core(Machine& machine, unsigned space)
        : executor(machine.launch_, machine.kernel_.space(space), machine.spins_, machine.sleeps_, machine) {}

    Executor executor;
    ThreadId thread = nobody;  // Whose registers it has.
  };
  enum class Phase { unstarted, starting, scheduling, ended_in_start_up };

  bool switches_before(const Upcoming& upcoming) final;
  void shared_value_changed() final;
  void used_quantum(std::uint64_t instructions) final;
  void fault(const Fault& fault) final;
  bool is_out_of_time() const final { return Clock::now() > deadline_ || (heeds_stop_ && stop_request() != 0); }

  // machine.cpp
  void run_part_of_start_up();
  void finish_start_up();
  void start_running(MemoryModel* model);
  void keep_snapshot();
  void restore_snapshot();
  void run_schedule(Policy& policy, std::uint64_t step_limit);
  void run_threads();
  void run_current();
  bool is_left_before(const Instruction& instruction);
  bool ends_start_up(const Instruction& instruction);
  bool waits_for_mark() const {
    return launch_.find_start || launch_.harness || (launch_.waits_for_mark && kernel_.state.has_mark);
  }
  Core& core_of(ThreadId thread);
  void suspend(Core& core);
  void log_final_state();
  std::vector<Address> learnt_cells() const;
  Outcome outcome();

  // traps.cpp
  void carry_out(const Instruction& instruction);
  void finish_call(CallResult result);
  void start_child(const CallResult::Child& child);
  void deliver_signal();
  void leave_signal_handler();

  // hangs.cpp
  std::uint64_t count_changes() { return run_queue().wakenings() + model_.learnt().size(); }
  void probe_for_livelock();
  void end_probe_if_woken();
  void watch_sleeper();
  bool sleepers_are_stuck();
  void note_progress();
  void watch_actors(Turn turn);

  const Launch& launch_;
  const Isa& isa_;
  EventLog* log_;
  Choices choices_;
  Kernel kernel_;
  MemoryModel model_;
  SpinWatch spins_;
  SleepWatch sleeps_;
  std::deque<Core> cores_;
  Core* core_;

  Phase phase_ = Phase::unstarted;
  KernelState kernel_snapshot_;
  std::vector<ThreadState> threads_snapshot_;
  std::deque<Cpu::Context> contexts_at_snapshot_;
  std::deque<Cpu::Context> suspended_;  // For each thread, while another has its Cpu.
  std::vector<ThreadState> threads_;
  ThreadId running_ = nobody;
  std::uint64_t step_limit_ = 0;
  Clock::time_point deadline_ = Clock::time_point::max();
  bool heeds_stop_ = false;
  bool stopped_ = false;  // The schedule or start-up is over.
  std::optional<Ending> ending_;
  std::function<bool(Turn)> watch_turn_;  // If it says no, the schedule is abandoned.
  bool probing_ = false;
  std::uint64_t changes_seen_ = 0;
  bool has_resumed_call_ = false;    // Only a StateSpace clears it.
  std::uint64_t traps_ = 0;          // It grows whenever the machine acts for a thread.
  std::uint64_t steps_at_turn_ = 0;  // Kept only for a harness.
};

}  // namespace fastlock::explorer
